"""The verbs that scripts, commands and operators call. They load models and files, and join the packages below."""
