"""The static Space: its page, and the Python that it runs under Pyodide."""
