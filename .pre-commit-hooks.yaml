- id: memconsole
  name: Nothing is lost from memory
  description: Stops a commit or a push that drops something from an agent's memory files.
  entry: memconsole hook git
  language: system
  # A commit that only deletes a file has no file to pass.
  always_run: true
  pass_filenames: false
  # Or its remarks would not be shown.
  verbose: true
  stages: [pre-commit, pre-push]
