name: memconsole
description: Fails a pull request or a push that drops something from an agent's memory files.
inputs:
  paths:
    description: The files and folders to guard, one on each line. By default the usual memory files.
    default: ""
  base:
    description: The revision to compare with. Check out with fetch-depth 0, so that it is there.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/memconsole/models
        key: memconsole-models-2
    - name: Install memconsole
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/memconsole-venv"
        "$RUNNER_TEMP/memconsole-venv/bin/pip" install -c "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - name: Check the memory
      shell: bash
      env:
        MEMCONSOLE_HOME: ${{ runner.temp }}/memconsole
        GUARDED: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
      run: |
        arguments=(--base="${BASE:-HEAD^}")
        while read -r path; do
          if [ -n "$path" ]; then arguments+=(--guard="$path"); fi
        done <<< "$GUARDED"
        "$RUNNER_TEMP/memconsole-venv/bin/memconsole" hook git "${arguments[@]}"
