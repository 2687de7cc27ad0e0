"""Recognition from taught examples: arrays in, arrays out."""
