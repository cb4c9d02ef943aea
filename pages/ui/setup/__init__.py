"""The Data page's parts: the upload, the choices and the earlier runs."""
