# A GitHub Actions workflow: copy it to .github/workflows/, and set TAXONOMY and TAXOREL.
name: Check the taxonomy
on: pull_request

permissions:
  contents: read
  pull-requests: write

env:
  TAXONOMY: taxonomy.tsv
  TAXOREL: git+https://example.org/taxorel.git # where pip finds taxorel
  TAXOREL_CACHE: /tmp/taxorel-cache

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      # This checks out the pull request as merged, so HEAD^1 is the branch that it goes into.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install "$TAXOREL"
      # With the last run's encodings, only new and edited concepts are encoded.
      - uses: actions/cache@v4
        with:
          path: ${{ env.TAXOREL_CACHE }}
          key: taxorel-${{ github.sha }}
          restore-keys: taxorel-
      - name: Check what changed
        run: |
          status=0
          decisions="${TAXONOMY%.*}.decisions.json"
          [ -f "$decisions" ] || decisions=
          taxorel audit "$TAXONOMY" --base=HEAD^1 --fail_on=warning --output=comment.md \
            ${decisions:+"--decisions=$decisions"} || status=$?
          [ ! -f comment.md ] || cat comment.md >> "$GITHUB_STEP_SUMMARY"
          exit $status
      # A pull request from a fork may not comment; it has the summary above.
      - name: Comment
        if: ${{ !cancelled() && hashFiles('comment.md') != '' && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh pr comment ${{ github.event.number }} --body-file comment.md --edit-last --create-if-none
