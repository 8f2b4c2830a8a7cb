- id: selfrepair
  name: selfrepair
  description: Checks what is staged, up to the lint stage. Builds selfrepair with Go.
  entry: selfrepair hook pre-commit
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: selfrepair-system
  name: selfrepair
  description: Checks what is staged, up to the lint stage, with the selfrepair that is on the PATH.
  entry: selfrepair hook pre-commit
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
