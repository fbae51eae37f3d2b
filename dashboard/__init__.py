"""Descent Lab's front ends: the Streamlit app and the `descentlab` command."""
