"""An independent check of every route."""
