# The first process of a test host: `boot.sh NAME [FOLDER]...`. It covers everything that is private or temporary,
# keeps the FOLDERs in sight, and lives until its standard input closes. The kernel then ends the whole host.
set -eu
hostname "$1"
shift
ip link set lo up

mount -t tmpfs -o mode=755 host /run
mkdir -p /run/kept /run/host/etc /run/sshd
kept=("$@")
for i in "${!kept[@]}"; do mount --mkdir --rbind "${kept[i]}" "/run/kept/$i"; done
for folder in "$CHECKOUT" /home /root /etc/ssh; do mount -t tmpfs -o mode=755 host "$folder"; done
for folder in /tmp /var/tmp /dev/shm; do mount -t tmpfs -o mode=1777 host "$folder"; done
for i in "${!kept[@]}"; do mount --mkdir --move "/run/kept/$i" "${kept[i]}"; done

cd /run/host/etc
printf '%s\n' root:*:0:0::/root:/bin/bash user:*:4000:4000::/home/user:/bin/bash \
  sshd:*:4001:4001::/run/sshd:/bin/false nobody:*:65534:65534::/:/bin/false >passwd
printf '%s\n' root:x:0: user:x:4000: sshd:x:4001: nogroup:x:65534: >group
printf '%s: files\n' passwd group shadow hosts services protocols >nsswitch.conf
touch hosts shadow
for file in *; do mount --bind "$file" "/etc/$file"; done
install -d -o user -g user /home/user

cd /
echo ready
read -r _ || true
