#!/usr/bin/env bash
# serve.sh DIR IP: Dovecot and Exim on a loopback address, until standard input ends.
# They are not installed. In namespaces of its own, this lays their unpacked packages over /usr.
set -euo pipefail
dir=$1 ip=$2 here=$(dirname "$(realpath "$0")")

case ${3-} in
  '')
    cd "$dir"
    key=(req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256)
    openssl "${key[@]}" -subj /CN=authority -keyout ca.key -out ca.pem 2>/dev/null
    openssl "${key[@]}" -subj /CN=mail -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
      -addext "subjectAltName=IP:$ip" -addext basicConstraints=CA:FALSE 2>/dev/null
    for name in dovecot exim; do sed "s|@DIR@|$dir|g; s|@IP@|$ip|g" "$here/$name.conf" >$name.conf; done
    mkdir -p users mail spool
    echo "Debian-exim:x:65534:65534::$dir:/bin/false" >passwd
    echo 'Debian-exim:x:65534:' >group
    exec unshare --map-root-user --mount --pid --fork --kill-child "$here/serve.sh" "$dir" "$ip" mount
    ;;
  mount)
    mount -t overlay overlay -o "lowerdir=$here/../../dist/mail-servers/usr:/usr" /usr
    for name in passwd group; do mount --bind $name /etc/$name; done
    exec unshare --map-user=65534 --map-group=65534 "$0" "$dir" "$ip" serve
    ;;
  serve)
    /usr/sbin/exim4 -C "$dir/exim.conf" -bdf &
    /usr/sbin/dovecot -F -c "$dir/dovecot.conf" &
    read -r || true
    ;;
esac
