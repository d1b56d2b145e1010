"""The guided architecture, for models that are too small to keep track of a request."""
