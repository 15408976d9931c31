-- Which machines delivered rows in the last week, but none from the last hour?
SELECT node, max(minute) AS last_seen
FROM pping_minutes
WHERE minute >= now() - INTERVAL 7 DAY
GROUP BY node
HAVING last_seen < now() - INTERVAL 1 HOUR
ORDER BY last_seen
