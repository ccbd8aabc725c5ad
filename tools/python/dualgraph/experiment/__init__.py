"""The dual graph paper's experiments, from data to tables and figures."""
