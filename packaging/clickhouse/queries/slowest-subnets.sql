-- Who is slow? The subnets with the highest median in the last hour, among those with ten flows.
SELECT
    node,
    subnet,
    sum(flows) AS flow_count,
    round(1000 * min(least_rtt), 2) AS least_ms,
    round(1000 * quantileTDigestMerge(0.5)(flow_rtts), 2) AS median_ms,
    round(1000 * quantileTDigestMerge(0.95)(flow_rtts), 2) AS p95_ms
FROM pping_minutes
WHERE minute >= now() - INTERVAL 1 HOUR
GROUP BY node, subnet
HAVING flow_count >= 10
ORDER BY median_ms DESC
LIMIT 20
