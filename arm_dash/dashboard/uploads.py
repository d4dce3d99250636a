"""An upload box that hands its files over and is empty again."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from arm_dash.dashboard.sources import Upload

__all__ = ["upload_box"]


def upload_box(
    label: str, key: str, receive: Callable[[tuple[Upload, ...]], object], **options: Any
) -> None:
    """Files dropped together arrive together. A later drop never joins an earlier one unseen."""
    uses = f"{key}-uses"
    widget = f"{key}-{st.session_state.get(uses, 0)}"

    def hand_over() -> None:
        files = st.session_state[widget]
        if not files:
            return
        receive(tuple(Upload(file.name, file.getvalue()) for file in files))
        st.session_state[uses] = st.session_state.get(uses, 0) + 1
        if context := get_script_run_ctx():  # Streamlit would keep them until the visitor leaves
            for file in files:
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    st.file_uploader(label, accept_multiple_files=True, key=widget, on_change=hand_over, **options)
