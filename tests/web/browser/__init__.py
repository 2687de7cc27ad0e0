"""The pad, in real Chromium. It is a package, so that its tests share one browser."""
