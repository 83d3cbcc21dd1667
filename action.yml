name: cassette
description: Installs the cassette command, and runs lint, diff, check or refresh with a report in the job's summary.

inputs:
  command:
    description: One of lint, diff, check and refresh. Without it, the action only puts cassette on the PATH.
    default: ""
  arguments:
    description: The command's arguments. Quotes group words, and nothing is expanded.
    default: ""
  working-directory:
    description: The folder in which the command runs.
    default: "."
  version:
    description: The release to install. The default is the version of the action.
    default: ""
  archive:
    description: The path or URL of an archive to install in place of a release.
    default: ""
  sha256:
    description: The archive's checksum. The default is read from the .sha256 file beside the archive.
    default: ""

outputs:
  exit-status:
    description: The command's exit status. The step fails unless it is 0.
    value: ${{ steps.run.outputs.exit-status }}
  report:
    description: The path of a file that holds the report.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  # Inputs reach the scripts only as variables, so that no shell ever reads one as code.
  steps:
    - name: Install cassette
      shell: bash
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/install"'
    - name: Run cassette
      id: run
      if: inputs.command != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/run"'
