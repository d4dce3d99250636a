"""Result tables to plotly figures, for the page and the report.

`scatter` and `graph` draw many rules and `rates` one, and the rest draw other answers. All take
their look from `style`, and pass users' names through `labels`.
"""
