"""The Gradio app: one module a tab, with the canvases and players in `static`."""
