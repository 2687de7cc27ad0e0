"""Nearest neighbours among vectors: arrays in, arrays out."""
