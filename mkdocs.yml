site_name: qldsl
site_description: A declarative language and compiler for reinforcement-learning worlds

theme:
  name: material
  font: false
  features: [content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Light}

extra_css: [site.css]

watch: [worlds]

markdown_extensions:
  - qldsl: {playground: play/}  # where `npm run build` in playground/ puts it
  - admonition
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Playground: playground.md
  - Gallery: gallery.md
  - Learning: learning.md
  - The book's figures: book.md
  - Worlds in docs: embedding.md
  - Reference:
      - Language: language.md
      - Commands: commands.md
      - Python: python.md
      - Pictures: pictures.md
      - Formats: formats.md
      - Robots: robots.md
      - Editors: editors.md
  - Performance: performance.md
  - Architecture: architecture.md
