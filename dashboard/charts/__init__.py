"""Results in, plotly figures out. No Streamlit call is made here."""
