"""Frames in, plotly figures out. The page and the HTML report draw the same ones."""
