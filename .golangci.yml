version: "2"
linters:
  default: standard
  enable: [misspell, unconvert, unparam]
  settings:
    staticcheck:
      # The defaults, plus ST1020 to ST1022: the form of doc comments.
      checks: [all, -ST1000, -ST1003, -ST1016]
      # Assembly reads as assembly when avo's instructions need no prefix.
      dot-import-whitelist: [github.com/mmcloughlin/avo/build, github.com/mmcloughlin/avo/operand]
