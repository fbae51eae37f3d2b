"""Controls and pieces of page that several pages share."""
