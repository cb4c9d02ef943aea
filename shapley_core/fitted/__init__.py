"""A model that is already trained, explained by its SHAP values."""
