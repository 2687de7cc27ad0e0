"""Training of the networks that find symbols on a page."""
