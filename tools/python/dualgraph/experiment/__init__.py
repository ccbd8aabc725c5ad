"""The paper's experiments, from data to tables and figures."""
