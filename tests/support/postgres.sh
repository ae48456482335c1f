#!/usr/bin/env bash
# postgres.sh FOLDER: runs PostgreSQL in the foreground, with its data and its socket in the folder.
# The URL is postgresql://signpost@/postgres?host=FOLDER. SIGINT stops it.
set -euo pipefail
folder=$1
PATH=$PATH:$(pg_config --bindir)
as=()
if ((EUID == 0)); then # PostgreSQL refuses to run as root.
  chown nobody "$folder"
  as=(setpriv --reuid nobody --regid nogroup --clear-groups --pdeathsig KILL)
fi
cd "$folder"
[[ -d data ]] || "${as[@]}" initdb --pgdata data --username signpost --auth trust --no-sync --no-locale --encoding UTF8 >/dev/null
exec "${as[@]}" postgres -D data -k "$folder" -c listen_addresses= -c shared_buffers=16MB
