"""The experiments of the user-modelling paper."""
