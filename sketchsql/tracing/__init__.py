"""From pictures to strokes: centre lines where the ink is thin, and outlines where it is solid.

Arrays in, arrays out. A stroke is an array of complex points, x + iy, with y down. A photograph goes through `paper`,
flat art through `colours`, and both then through `solids` and `lines`. Import the module that you need: all but
`polylines` load scipy and scikit-image.
"""
