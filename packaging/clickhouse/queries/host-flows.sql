-- The latest flows that one host answered in the last day. Parameter: host.
SELECT timestamp, node, sport, dst_ip, dport, n_samples, round(1000 * min_rtt, 3) AS least_ms
FROM pping_flows
WHERE src_ip = {host:String} AND timestamp >= now() - INTERVAL 1 DAY
ORDER BY timestamp DESC
LIMIT 100
