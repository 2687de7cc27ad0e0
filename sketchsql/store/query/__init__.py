"""Search, feedback, spotting and recognition over the current rows. These fetch rows; the numeric code decides."""
