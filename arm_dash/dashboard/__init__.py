"""The Streamlit page: `app.show_dashboard` draws one run of it, and `server.serve` starts it.

`session` holds what a visitor has chosen, `view` the rules that follow from that, and `views/`
the tabs that show them.
"""
