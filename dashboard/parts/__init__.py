"""Pieces of page, drawn with Streamlit."""
