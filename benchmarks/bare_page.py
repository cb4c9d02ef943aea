"""The least that a Streamlit page with a clickable table and a chart can do."""

import os

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
table = st.cache_resource(pd.read_csv)(os.environ["BARE_TABLE"])
left, right = st.columns(2)
event = left.dataframe(table, height=598, on_select="rerun", selection_mode="single-cell")
row = event.selection.cells[0][0] if event.selection.cells else 0
bars = go.Waterfall(orientation="h", x=table.iloc[row].tolist(), y=list(table))
right.plotly_chart(go.Figure(bars, {"title": {"text": f"Row {row + 1}"}}), key="waterfall")
