# Debian's server, unpacked and not installed: its package would start a server, now and at boot.
CLICKHOUSE := build/clickhouse-server

check-services: $(CLICKHOUSE)/usr/sbin/clickhouse-server

$(CLICKHOUSE)/usr/sbin/clickhouse-server:
	rm -rf $(CLICKHOUSE) && mkdir -p $(CLICKHOUSE)
	cd $(CLICKHOUSE) && apt-get download -qq clickhouse-server && dpkg-deb --extract *.deb .
