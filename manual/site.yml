# The settings with which `make site` has Zensical build the manual.
site_name: Bowen
theme:
  font: false # or every view would fetch fonts from Google
  features: [navigation.tabs, navigation.footer, content.code.copy, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
use_directory_urls: false
extra_css: [site.css]
plugins:
  - search:
      separator: '[\s\-,.:;!?=\[\]{}()<>"`/]+' # no underscore, so that a name such as run_limit is one word
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}} # the anchors that code hosts make
nav:
# <!-- make reference: navigation -->

  - Getting started:
      - index.md
      - getting-started.md
      - quick-start.zh.md
  - Guides:
      - guides/connect-an-agent.md
      - guides/get-evidence.md
      - guides/read-a-site.md
      - guides/get-answers.md
      - guides/choose-providers.md
      - guides/cap-spending.md
      - guides/add-a-source.md
      - guides/test-with-recordings.md
      - guides/let-a-company-in.md
      - guides/prove-the-audit.md
      - guides/deploy.md
      - guides/docker.md
      - guides/upgrade.md
      - guides/move-in.md
  - Concepts:
      - concepts/routing.md
      - concepts/searching.md
      - concepts/evidence.md
      - concepts/ranking.md
      - concepts/reading.md
      - concepts/configuration.md
      - concepts/admin.md
      - concepts/audit.md
      - concepts/policy.md
      - concepts/security.md
      - concepts/architecture.md
  - Reference:
      - reference/errors.md
      - reference/fields.md
      - reference/tools.md
      - reference/mcp.md
      - reference/rest.md
      - reference/facades.md
      - reference/apps.md
      - reference/answers.md
      - reference/reader.md
      - reference/rankers.md
      - reference/recordings.md
      - reference/settings.md
      - reference/variables.md
      - reference/commands.md
      - reference/provider-kinds.md
      - reference/providers.md
      - reference/states.md
      - reference/sources.md
      - reference/plugins.md
      - reference/clients.md
      - reference/people.md
      - reference/audit.md
      - reference/seals.md
      - reference/sinks.md
      - reference/operations.md
      - reference/proxies.md
      - reference/metrics.md
      - reference/tracing.md
      - reference/limits.md
      - reference/benchmarks.md
      - reference/quality.md
      - reference/verification.md

# <!-- end -->
