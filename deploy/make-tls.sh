#!/bin/sh
# Make one self-signed certificate for a scheduler, its workers and its clients to share.
# Whoever holds the key can run code on the cluster.
set -eu
folder=${1:?usage: make-tls.sh FOLDER}
umask 077
mkdir -p "$folder"
if [ -e "$folder/tls.key" ]; then
    echo "$folder/tls.key exists already; remove it to make a new one." >&2
    exit 2
fi
openssl req -x509 -newkey rsa:3072 -nodes -days 365 -subj /CN=l1seg \
    -keyout "$folder/tls.key" -out "$folder/tls.crt" 2>/dev/null
