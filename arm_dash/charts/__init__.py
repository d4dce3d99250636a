"""Result tables to plotly figures, for the page and the report.

`scatter` and `graph` draw rules, and each other module draws one kind of answer. They all take
their look from `style`, and pass users' names through `labels`.
"""
