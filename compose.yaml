# PROJECT=/path/to/repository docker compose up -d. See docs/remote.md.
services:
  worldmodel:
    build: .
    init: true
    restart: unless-stopped
    ports:
      - 127.0.0.1:7683:7683
    volumes:
      - state:/home/worldmodel/.worldmodel
      - ${PROJECT:?Set PROJECT to a repository}:/project:ro

volumes:
  state:
