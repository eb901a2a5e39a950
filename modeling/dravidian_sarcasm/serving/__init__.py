"""The prediction service behind the HTTP server and both demos."""
