-- Since when? One subnet over the last day, in steps of ten minutes. Parameter: subnet.
-- A longer path raises least_ms with the median; a queue that comes and goes leaves it alone.
SELECT
    node,
    toStartOfTenMinutes(minute) AS time,
    sum(flows) AS flow_count,
    round(1000 * min(least_rtt), 2) AS least_ms,
    round(1000 * quantileTDigestMerge(0.5)(flow_rtts), 2) AS median_ms,
    round(1000 * quantileTDigestMerge(0.95)(flow_rtts), 2) AS p95_ms
FROM pping_minutes
WHERE subnet = {subnet:String} AND minute >= now() - INTERVAL 1 DAY
GROUP BY node, time
ORDER BY node, time
