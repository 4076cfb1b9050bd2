# selene's description of the globals.
base: lua51
globals:
  vim:
    any: true
