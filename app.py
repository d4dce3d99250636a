"""The dashboard, for `streamlit run app.py`. The `arm-dash` command opens the same one."""

from arm_dash.dashboard.app import show_dashboard

show_dashboard()
