"""The generation loop and its operators. It knows only weights -> fitness."""
