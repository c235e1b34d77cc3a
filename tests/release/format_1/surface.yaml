components:
  "AddedKeys": {"properties": {"added": {"items": {"$ref": "#/components/schemas/Key"}, "type": "array"}, "doubled": {"type": "integer"}, "doubtful": {"items": {"$ref": "#/components/schemas/DoubtfulKey"}, "type": "array"}}, "required": ["added", "doubled", "doubtful"], "type": "object"}
  "AllKeys": {"properties": {"keys": {"items": {"$ref": "#/components/schemas/Key"}, "type": "array"}}, "required": ["keys"], "type": "object"}
  "AnswerFailure": {"properties": {"error": {"type": "string"}, "errors": {"items": {"$ref": "#/components/schemas/GatewayFailure"}, "type": "array"}, "ok": {"const": false, "type": "boolean"}}, "required": ["ok", "error", "errors"], "type": "object"}
  "AnswerReply": {"properties": {"answer": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "cached": {"type": "boolean"}, "format": {"type": "string"}, "id": {"type": "string"}, "latencyMs": {"type": "integer"}, "model": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "notes": {"items": {"type": "string"}, "type": "array"}, "ok": {"const": true, "type": "boolean"}, "provider": {"type": "string"}, "query": {"type": "string"}, "sources": {"items": {"type": "string"}, "type": "array"}}, "required": ["ok", "query", "answer", "sources", "provider", "model", "format", "latencyMs", "id", "cached", "notes"], "type": "object"}
  "AnswerRequest": {"properties": {"provider": {"type": "string"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "Attempt": {"properties": {"detail": {"type": "string"}, "latency_ms": {"type": "integer"}, "outcome": {"type": "string"}, "provider": {"type": "string"}}, "required": ["provider", "outcome", "latency_ms"], "type": "object"}
  "AuditSettings": {"properties": {"privacy": {"enum": ["full", "hashed", "none"], "type": "string"}, "retention_days": {"maximum": 36500, "minimum": 1, "type": ["integer", "null"]}}, "type": "object"}
  "AuditSettingsRequest": {"properties": {"privacy": {"enum": ["full", "hashed", "none"], "type": "string"}, "retention_days": {"maximum": 36500, "minimum": 1, "type": ["integer", "null"]}}, "type": "object"}
  "Breaker": {"properties": {"held": {"readOnly": true, "type": "boolean"}, "id": {"readOnly": true, "type": "integer"}, "key": {"readOnly": true, "type": ["integer", "null"]}, "provider": {"readOnly": true, "type": "string"}, "reason": {"readOnly": true, "type": "string"}, "standing": {"enum": ["ok", "invalid", "spent", "throttled", "blocked", "retired"], "readOnly": true, "type": "string"}, "standing_reason": {"readOnly": true, "type": "string"}, "standing_until": {"format": "date-time", "readOnly": true, "type": ["string", "null"]}, "state": {"enum": ["closed", "open", "half_open"], "readOnly": true, "type": "string"}, "until": {"format": "date-time", "readOnly": true, "type": ["string", "null"]}}, "required": ["held", "id", "key", "provider", "reason", "standing", "standing_reason", "standing_until", "state", "until"], "type": "object"}
  "Bucket": {"properties": {"figures": {"$ref": "#/components/schemas/Figures"}, "start": {"format": "date-time", "type": "string"}}, "required": ["figures", "start"], "type": "object"}
  "CacheSettings": {"properties": {"enabled": {"type": "boolean"}, "max_items": {"format": "int64", "maximum": 9223372036854775807, "minimum": 1, "type": "integer"}, "ttl": {"format": "double", "maximum": 2592000, "minimum": 0, "type": "number"}}, "type": "object"}
  "CacheSettingsRequest": {"properties": {"enabled": {"type": "boolean"}, "max_items": {"format": "int64", "maximum": 9223372036854775807, "minimum": 1, "type": "integer"}, "ttl": {"format": "double", "maximum": 2592000, "minimum": 0, "type": "number"}}, "type": "object"}
  "CacheStatus": {"properties": {"hit_rate": {"type": "number"}, "items": {"type": "integer"}, "l1_hits": {"type": "integer"}, "l2_hits": {"type": "integer"}, "misses": {"type": "integer"}}, "required": ["l1_hits", "l2_hits", "misses", "hit_rate", "items"], "type": "object"}
  "Change": {"properties": {"address": {"type": ["string", "null"]}, "at": {"format": "date-time", "type": "string"}, "details": {"items": {"$ref": "#/components/schemas/Detail"}, "readOnly": true, "type": "array"}, "event": {"type": "string"}, "id": {"type": "integer"}, "kind": {"type": "string"}, "subject": {"type": "string"}, "who": {"type": "string"}}, "required": ["address", "at", "details", "event", "id", "kind", "subject", "who"], "type": "object"}
  "Client": {"properties": {"allowed_providers": {"items": {"type": "string"}, "type": "array"}, "created_at": {"format": "date-time", "readOnly": true, "type": "string"}, "daily_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "defaults": {"additionalProperties": {}, "type": "object"}, "enabled": {"type": "boolean"}, "expires_at": {"format": "date-time", "type": ["string", "null"]}, "is_admin": {"type": "boolean"}, "monthly_budget": {"format": "double", "maximum": 1000000000, "minimum": 0, "type": ["number", "null"]}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "name": {"maxLength": 64, "type": "string"}, "old_token_until": {"format": "date-time", "readOnly": true, "type": ["string", "null"]}, "rate_limit": {"maxLength": 32, "type": "string"}, "run_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "token_hint": {"readOnly": true, "type": "string"}, "toolset": {"maxLength": 100, "type": "string"}}, "required": ["created_at", "name", "old_token_until", "token_hint"], "type": "object"}
  "ClientRequest": {"properties": {"allowed_providers": {"items": {"minLength": 1, "type": "string"}, "type": "array"}, "daily_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "defaults": {"additionalProperties": {}, "type": "object"}, "enabled": {"type": "boolean"}, "expires_at": {"format": "date-time", "type": ["string", "null"]}, "is_admin": {"type": "boolean"}, "monthly_budget": {"format": "double", "maximum": 1000000000, "minimum": 0, "type": ["number", "null"]}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "name": {"maxLength": 64, "minLength": 1, "pattern": "^\\w[\\w.-]*$", "type": "string"}, "rate_limit": {"maxLength": 32, "type": "string"}, "run_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "toolset": {"maxLength": 100, "type": "string"}}, "required": ["name"], "type": "object"}
  "ClientWithToken": {"properties": {"allowed_providers": {"items": {"type": "string"}, "type": "array"}, "created_at": {"format": "date-time", "readOnly": true, "type": "string"}, "daily_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "defaults": {"additionalProperties": {}, "type": "object"}, "enabled": {"type": "boolean"}, "expires_at": {"format": "date-time", "type": ["string", "null"]}, "is_admin": {"type": "boolean"}, "monthly_budget": {"format": "double", "maximum": 1000000000, "minimum": 0, "type": ["number", "null"]}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "name": {"maxLength": 64, "type": "string"}, "old_token_until": {"format": "date-time", "readOnly": true, "type": ["string", "null"]}, "rate_limit": {"maxLength": 32, "type": "string"}, "run_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "token": {"readOnly": true, "type": "string"}, "token_hint": {"readOnly": true, "type": "string"}, "toolset": {"maxLength": 100, "type": "string"}}, "required": ["created_at", "name", "old_token_until", "token", "token_hint"], "type": "object"}
  "CrawlRequest": {"additionalProperties": true, "properties": {"fallback": {"default": true, "type": "boolean"}, "format": {"default": "markdown", "enum": ["markdown", "text"], "type": "string"}, "instructions": {"anyOf": [{"maxLength": 2000, "type": "string"}, {"type": "null"}], "default": null}, "limit": {"default": 10, "maximum": 100, "minimum": 1, "type": "integer"}, "max_chars": {"anyOf": [{"maximum": 1000000000, "minimum": 1, "type": "integer"}, {"type": "null"}], "default": null}, "max_depth": {"default": 1, "maximum": 5, "minimum": 1, "type": "integer"}, "providers": {"default": [], "items": {"maxLength": 64, "type": "string"}, "maxItems": 50, "type": "array"}, "timeout": {"anyOf": [{"exclusiveMinimum": 0, "maximum": 600, "type": "number"}, {"type": "null"}], "default": null}, "url": {"type": "string"}}, "required": ["url"], "type": "object"}
  "Detail": {"properties": {"after": {"type": "string"}, "before": {"type": "string"}, "field": {"type": "string"}}, "required": ["after", "before", "field"], "type": "object"}
  "Done": {"properties": {"status": {"type": "string"}}, "required": ["status"], "type": "object"}
  "DoubtfulKey": {"properties": {"looks_like": {"type": "string"}, "mask": {"type": "string"}}, "required": ["looks_like", "mask"], "type": "object"}
  "ExtractRequest": {"additionalProperties": true, "properties": {"fallback": {"default": true, "type": "boolean"}, "format": {"default": "markdown", "enum": ["markdown", "text"], "type": "string"}, "max_chars": {"anyOf": [{"maximum": 1000000000, "minimum": 1, "type": "integer"}, {"type": "null"}], "default": null}, "providers": {"default": [], "items": {"maxLength": 64, "type": "string"}, "maxItems": 50, "type": "array"}, "query": {"anyOf": [{"maxLength": 2000, "type": "string"}, {"type": "null"}], "default": null}, "timeout": {"anyOf": [{"exclusiveMinimum": 0, "maximum": 600, "type": "number"}, {"type": "null"}], "default": null}, "urls": {"items": {"type": "string"}, "maxItems": 20, "minItems": 1, "type": "array"}}, "required": ["urls"], "type": "object"}
  "Failure": {"properties": {"error": {"$ref": "#/components/schemas/Problem"}}, "required": ["error"], "type": "object"}
  "Figures": {"properties": {"cache_hits": {"type": "integer"}, "failed": {"type": "integer"}, "p50": {"type": ["integer", "null"]}, "p95": {"type": ["integer", "null"]}, "saved": {"format": "double", "type": "number"}, "searches": {"type": "integer"}, "served": {"type": "integer"}, "spend": {"format": "double", "type": "number"}, "success": {"format": "double", "type": ["number", "null"]}}, "required": ["cache_hits", "failed", "p50", "p95", "saved", "searches", "served", "spend", "success"], "type": "object"}
  "Gateway": {"properties": {"apiKey": {"type": "string"}, "baseURL": {"type": "string"}, "enabled": {"type": "boolean"}, "format": {"type": ["string", "null"]}, "kind": {"type": "string"}, "model": {"items": {"type": "string"}, "type": ["string", "array", "null"]}, "name": {"type": "string"}, "priority": {"type": "integer"}, "timeoutMs": {"type": "integer"}}, "required": ["apiKey", "baseURL", "enabled", "format", "kind", "model", "name", "priority", "timeoutMs"], "type": "object"}
  "GatewayFailure": {"properties": {"error": {"type": "string"}, "model": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "provider": {"type": "string"}}, "required": ["provider", "model", "error"], "type": "object"}
  "Gateways": {"properties": {"providers": {"items": {"$ref": "#/components/schemas/Gateway"}, "type": "array"}}, "required": ["providers"], "type": "object"}
  "Health": {"properties": {"providerCount": {"type": "integer"}, "providers": {"items": {"$ref": "#/components/schemas/ProviderTimeout"}, "type": "array"}, "status": {"const": "ok", "type": "string"}}, "required": ["status", "providerCount"], "type": "object"}
  "Key": {"properties": {"account": {"maxLength": 64, "type": "string"}, "created_at": {"format": "date-time", "readOnly": true, "type": "string"}, "enabled": {"type": "boolean"}, "free_credits": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "id": {"readOnly": true, "type": "integer"}, "label": {"maxLength": 100, "type": "string"}, "mask": {"readOnly": true, "type": "string"}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "provider": {"readOnly": true, "type": "string"}, "rate_limit": {"maxLength": 32, "type": "string"}, "source": {"readOnly": true, "type": "string"}, "state": {"readOnly": true, "type": "string"}}, "required": ["created_at", "id", "mask", "provider", "source", "state"], "type": "object"}
  "KeyCheck": {"properties": {"detail": {"type": "string"}, "outcome": {"type": "string"}, "remaining": {"format": "double", "type": ["number", "null"]}}, "required": ["detail", "outcome", "remaining"], "type": "object"}
  "KeyRequest": {"properties": {"account": {"maxLength": 64, "type": "string"}, "enabled": {"type": "boolean"}, "free_credits": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "label": {"maxLength": 100, "type": "string"}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "rate_limit": {"maxLength": 32, "type": "string"}}, "type": "object"}
  "MapReply": {"properties": {"attempts": {"items": {"$ref": "#/components/schemas/Attempt"}, "type": "array"}, "failed": {"items": {"$ref": "#/components/schemas/UnreadPage"}, "type": "array"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "providers": {"items": {"type": "string"}, "type": "array"}, "truncated": {"type": "boolean"}, "urls": {"items": {"type": "string"}, "type": "array"}}, "required": ["id", "providers", "partial", "truncated", "notes", "latency_ms", "attempts", "urls", "failed"], "type": "object"}
  "MapRequest": {"additionalProperties": true, "properties": {"fallback": {"default": true, "type": "boolean"}, "instructions": {"anyOf": [{"maxLength": 2000, "type": "string"}, {"type": "null"}], "default": null}, "limit": {"default": 50, "maximum": 1000, "minimum": 1, "type": "integer"}, "max_depth": {"default": 1, "maximum": 5, "minimum": 1, "type": "integer"}, "providers": {"default": [], "items": {"maxLength": 64, "type": "string"}, "maxItems": 50, "type": "array"}, "timeout": {"anyOf": [{"exclusiveMinimum": 0, "maximum": 600, "type": "number"}, {"type": "null"}], "default": null}, "url": {"type": "string"}}, "required": ["url"], "type": "object"}
  "NewKeysRequest": {"properties": {"account": {"maxLength": 64, "type": "string"}, "enabled": {"type": "boolean"}, "free_credits": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "keys": {"oneOf": [{"type": "string"}, {"items": {"type": "string"}, "type": "array"}], "writeOnly": true}, "label": {"maxLength": 100, "type": "string"}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "provider": {"maxLength": 64, "minLength": 1, "type": "string"}, "rate_limit": {"maxLength": 32, "type": "string"}}, "required": ["keys", "provider"], "type": "object"}
  "Page": {"properties": {"content": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["url", "title", "content"], "type": "object"}
  "PaginatedBreakerList": {"properties": {"next": {"type": ["string", "null"]}, "results": {"items": {"$ref": "#/components/schemas/Breaker"}, "type": "array"}}, "required": ["next", "results"], "type": "object"}
  "PaginatedChangeList": {"properties": {"next": {"type": ["string", "null"]}, "results": {"items": {"$ref": "#/components/schemas/Change"}, "type": "array"}}, "required": ["next", "results"], "type": "object"}
  "PaginatedClientList": {"properties": {"next": {"type": ["string", "null"]}, "results": {"items": {"$ref": "#/components/schemas/Client"}, "type": "array"}}, "required": ["next", "results"], "type": "object"}
  "PaginatedKeyList": {"properties": {"next": {"type": ["string", "null"]}, "results": {"items": {"$ref": "#/components/schemas/Key"}, "type": "array"}}, "required": ["next", "results"], "type": "object"}
  "PaginatedProviderList": {"properties": {"next": {"type": ["string", "null"]}, "results": {"items": {"$ref": "#/components/schemas/Provider"}, "type": "array"}}, "required": ["next", "results"], "type": "object"}
  "PaginatedSceneList": {"properties": {"next": {"type": ["string", "null"]}, "results": {"items": {"$ref": "#/components/schemas/Scene"}, "type": "array"}}, "required": ["next", "results"], "type": "object"}
  "PaginatedSearchLogList": {"properties": {"next": {"type": ["string", "null"]}, "results": {"items": {"$ref": "#/components/schemas/SearchLog"}, "type": "array"}}, "required": ["next", "results"], "type": "object"}
  "PaginatedUsageList": {"properties": {"next": {"type": ["string", "null"]}, "results": {"items": {"$ref": "#/components/schemas/Usage"}, "type": "array"}}, "required": ["next", "results"], "type": "object"}
  "PatchedClientRequest": {"properties": {"allowed_providers": {"items": {"minLength": 1, "type": "string"}, "type": "array"}, "daily_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "defaults": {"additionalProperties": {}, "type": "object"}, "enabled": {"type": "boolean"}, "expires_at": {"format": "date-time", "type": ["string", "null"]}, "is_admin": {"type": "boolean"}, "monthly_budget": {"format": "double", "maximum": 1000000000, "minimum": 0, "type": ["number", "null"]}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "name": {"maxLength": 64, "minLength": 1, "pattern": "^\\w[\\w.-]*$", "type": "string"}, "rate_limit": {"maxLength": 32, "type": "string"}, "run_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "toolset": {"maxLength": 100, "type": "string"}}, "type": "object"}
  "PatchedKeyRequest": {"properties": {"account": {"maxLength": 64, "type": "string"}, "enabled": {"type": "boolean"}, "free_credits": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "label": {"maxLength": 100, "type": "string"}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "rate_limit": {"maxLength": 32, "type": "string"}}, "type": "object"}
  "PatchedProviderRequest": {"properties": {"base_url": {"maxLength": 500, "type": "string"}, "check_failure_threshold": {"format": "int64", "maximum": 9223372036854775807, "minimum": 1, "type": "integer"}, "check_interval": {"format": "double", "maximum": 2678400, "minimum": 1, "type": "number"}, "enabled": {"type": "boolean"}, "free_credits": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "kind": {"maxLength": 64, "minLength": 1, "type": "string"}, "max_results": {"maximum": 100, "minimum": 1, "type": "integer"}, "merge_weight": {"format": "double", "maximum": 100, "minimum": 0.01, "type": "number"}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "name": {"maxLength": 64, "minLength": 1, "pattern": "^\\w[\\w.-]*$", "type": "string"}, "options": {"additionalProperties": {}, "type": "object"}, "price": {"format": "double", "maximum": 1000, "minimum": 0, "type": ["number", "null"]}, "priority": {"format": "int64", "maximum": 9223372036854775807, "minimum": -9223372036854775808, "type": "integer"}, "proxy": {"maxLength": 1000, "type": "string", "writeOnly": true}, "rate_limit": {"maxLength": 32, "type": "string"}, "reset_day": {"maximum": 31, "minimum": 1, "type": "integer"}, "reset_timezone": {"maxLength": 64, "minLength": 1, "type": "string"}, "timeout": {"format": "double", "maximum": 600, "minimum": 0.05, "type": ["number", "null"]}, "weight": {"format": "double", "maximum": 1000000, "minimum": 0, "type": "number"}}, "type": "object"}
  "PatchedSceneRequest": {"properties": {"include_answer": {"type": "boolean"}, "keywords": {"type": "string"}, "name": {"maxLength": 64, "minLength": 1, "pattern": "^\\w[\\w.-]*$", "type": "string"}, "providers": {"maxLength": 500, "minLength": 1, "type": "string"}}, "type": "object"}
  "PatchedSettingsRequest": {"properties": {"audit": {"$ref": "#/components/schemas/AuditSettingsRequest"}, "cache": {"$ref": "#/components/schemas/CacheSettingsRequest"}, "routing": {"$ref": "#/components/schemas/RoutingSettingsRequest"}}, "type": "object"}
  "Problem": {"properties": {"attempts": {"items": {"$ref": "#/components/schemas/Attempt"}, "type": "array"}, "code": {"type": "string"}, "field": {"type": "string"}, "message": {"type": "string"}}, "required": ["code", "message"], "type": "object"}
  "Provider": {"properties": {"base_url": {"maxLength": 500, "type": "string"}, "check_failure_threshold": {"format": "int64", "maximum": 9223372036854775807, "minimum": 1, "type": "integer"}, "check_interval": {"format": "double", "maximum": 2678400, "minimum": 1, "type": "number"}, "enabled": {"type": "boolean"}, "free_credits": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "has_proxy": {"readOnly": true, "type": "boolean"}, "kind": {"maxLength": 64, "type": "string"}, "max_results": {"maximum": 100, "minimum": 1, "type": "integer"}, "merge_weight": {"format": "double", "maximum": 100, "minimum": 0.01, "type": "number"}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "name": {"maxLength": 64, "type": "string"}, "options": {"additionalProperties": {}, "type": "object"}, "price": {"format": "double", "maximum": 1000, "minimum": 0, "type": ["number", "null"]}, "priority": {"format": "int64", "maximum": 9223372036854775807, "minimum": -9223372036854775808, "type": "integer"}, "rate_limit": {"maxLength": 32, "type": "string"}, "reset_day": {"maximum": 31, "minimum": 1, "type": "integer"}, "reset_timezone": {"maxLength": 64, "type": "string"}, "timeout": {"format": "double", "maximum": 600, "minimum": 0.05, "type": ["number", "null"]}, "weight": {"format": "double", "maximum": 1000000, "minimum": 0, "type": "number"}}, "required": ["has_proxy", "kind", "name"], "type": "object"}
  "ProviderRequest": {"properties": {"base_url": {"maxLength": 500, "type": "string"}, "check_failure_threshold": {"format": "int64", "maximum": 9223372036854775807, "minimum": 1, "type": "integer"}, "check_interval": {"format": "double", "maximum": 2678400, "minimum": 1, "type": "number"}, "enabled": {"type": "boolean"}, "free_credits": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "kind": {"maxLength": 64, "minLength": 1, "type": "string"}, "max_results": {"maximum": 100, "minimum": 1, "type": "integer"}, "merge_weight": {"format": "double", "maximum": 100, "minimum": 0.01, "type": "number"}, "monthly_limit": {"maximum": 1000000000, "minimum": 0, "type": ["integer", "null"]}, "name": {"maxLength": 64, "minLength": 1, "pattern": "^\\w[\\w.-]*$", "type": "string"}, "options": {"additionalProperties": {}, "type": "object"}, "price": {"format": "double", "maximum": 1000, "minimum": 0, "type": ["number", "null"]}, "priority": {"format": "int64", "maximum": 9223372036854775807, "minimum": -9223372036854775808, "type": "integer"}, "proxy": {"maxLength": 1000, "type": "string", "writeOnly": true}, "rate_limit": {"maxLength": 32, "type": "string"}, "reset_day": {"maximum": 31, "minimum": 1, "type": "integer"}, "reset_timezone": {"maxLength": 64, "minLength": 1, "type": "string"}, "timeout": {"format": "double", "maximum": 600, "minimum": 0.05, "type": ["number", "null"]}, "weight": {"format": "double", "maximum": 1000000, "minimum": 0, "type": "number"}}, "required": ["kind", "name"], "type": "object"}
  "ProviderStatus": {"properties": {"active_keys": {"type": "integer"}, "enabled": {"type": "boolean"}, "keyless": {"type": "boolean"}, "name": {"type": "string"}, "usable": {"type": "boolean"}}, "required": ["name", "enabled", "active_keys", "keyless", "usable"], "type": "object"}
  "ProviderTimeout": {"properties": {"name": {"type": "string"}, "timeoutMs": {"type": "integer"}}, "required": ["name", "timeoutMs"], "type": "object"}
  "ReadingReply": {"properties": {"attempts": {"items": {"$ref": "#/components/schemas/Attempt"}, "type": "array"}, "failed": {"items": {"$ref": "#/components/schemas/UnreadPage"}, "type": "array"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "providers": {"items": {"type": "string"}, "type": "array"}, "results": {"items": {"$ref": "#/components/schemas/Page"}, "type": "array"}, "truncated": {"type": "boolean"}}, "required": ["id", "providers", "partial", "truncated", "notes", "latency_ms", "attempts", "results", "failed"], "type": "object"}
  "Ready": {"properties": {"status": {"const": "ready", "type": "string"}}, "required": ["status"], "type": "object"}
  "Result": {"properties": {"content": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}
  "RotationRequest": {"properties": {"grace": {"default": "0s", "minLength": 1, "type": "string"}}, "type": "object"}
  "RoutingSettings": {"properties": {"breaker_enabled": {"type": "boolean"}, "cooldown": {"format": "double", "maximum": 86400, "minimum": 0.1, "type": "number"}, "deadline": {"format": "double", "maximum": 600, "minimum": 0.1, "type": "number"}, "failure_threshold": {"format": "int64", "maximum": 9223372036854775807, "minimum": 1, "type": "integer"}, "hedge_enabled": {"type": "boolean"}, "long_deadline": {"format": "double", "maximum": 600, "minimum": 1, "type": "number"}, "monthly_budget": {"format": "double", "maximum": 1000000000, "minimum": 0, "type": ["number", "null"]}, "retry_count": {"maximum": 10, "minimum": 0, "type": "integer"}}, "type": "object"}
  "RoutingSettingsRequest": {"properties": {"breaker_enabled": {"type": "boolean"}, "cooldown": {"format": "double", "maximum": 86400, "minimum": 0.1, "type": "number"}, "deadline": {"format": "double", "maximum": 600, "minimum": 0.1, "type": "number"}, "failure_threshold": {"format": "int64", "maximum": 9223372036854775807, "minimum": 1, "type": "integer"}, "hedge_enabled": {"type": "boolean"}, "long_deadline": {"format": "double", "maximum": 600, "minimum": 1, "type": "number"}, "monthly_budget": {"format": "double", "maximum": 1000000000, "minimum": 0, "type": ["number", "null"]}, "retry_count": {"maximum": 10, "minimum": 0, "type": "integer"}}, "type": "object"}
  "Scene": {"properties": {"include_answer": {"type": "boolean"}, "keywords": {"type": "string"}, "name": {"maxLength": 64, "type": "string"}, "providers": {"maxLength": 500, "type": "string"}}, "required": ["name", "providers"], "type": "object"}
  "SceneRequest": {"properties": {"include_answer": {"type": "boolean"}, "keywords": {"type": "string"}, "name": {"maxLength": 64, "minLength": 1, "pattern": "^\\w[\\w.-]*$", "type": "string"}, "providers": {"maxLength": 500, "minLength": 1, "type": "string"}}, "required": ["name", "providers"], "type": "object"}
  "SearchLog": {"properties": {"address": {"readOnly": true, "type": "string"}, "attempts": {"items": {"additionalProperties": {}, "type": "object"}, "readOnly": true, "type": "array"}, "cached": {"readOnly": true, "type": "boolean"}, "called": {"items": {"type": "string"}, "readOnly": true, "type": "array"}, "client": {"readOnly": true, "type": "string"}, "cost": {"format": "double", "readOnly": true, "type": "number"}, "created_at": {"format": "date-time", "readOnly": true, "type": "string"}, "door": {"readOnly": true, "type": "string"}, "end_user": {"readOnly": true, "type": "string"}, "error": {"readOnly": true, "type": "string"}, "id": {"format": "uuid", "readOnly": true, "type": "string"}, "latency_ms": {"readOnly": true, "type": "integer"}, "operation": {"readOnly": true, "type": "string"}, "options": {"additionalProperties": {}, "readOnly": true, "type": "object"}, "outcome": {"enum": ["ok", "empty", "partial", "stale", "failed", "refused", "cancelled"], "readOnly": true, "type": "string"}, "provider": {"readOnly": true, "type": "string"}, "query": {"readOnly": true, "type": "string"}, "result_count": {"readOnly": true, "type": "integer"}, "run": {"readOnly": true, "type": "string"}, "saved": {"format": "double", "readOnly": true, "type": "number"}, "urls": {"items": {"type": "string"}, "readOnly": true, "type": "array"}}, "required": ["address", "attempts", "cached", "called", "client", "cost", "created_at", "door", "end_user", "error", "id", "latency_ms", "operation", "options", "outcome", "provider", "query", "result_count", "run", "saved", "urls"], "type": "object"}
  "SearchReply": {"properties": {"answer": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "attempts": {"items": {"$ref": "#/components/schemas/Attempt"}, "type": "array"}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "model": {"type": "string"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"$ref": "#/components/schemas/Result"}, "type": "array"}, "scene": {"type": "string"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "providers", "partial", "truncated", "notes", "latency_ms", "attempts", "query", "provider", "total_count", "results", "answer", "cached", "stale"], "type": "object"}
  "SearchRequest": {"additionalProperties": true, "properties": {"cache": {"default": true, "type": "boolean"}, "country": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}, "end_date": {"anyOf": [{"format": "date", "type": "string"}, {"type": "null"}], "default": null}, "exclude_domains": {"default": [], "items": {"type": "string"}, "maxItems": 100, "type": "array"}, "fallback": {"default": true, "type": "boolean"}, "include_answer": {"default": false, "type": "boolean"}, "include_domains": {"default": [], "items": {"type": "string"}, "maxItems": 100, "type": "array"}, "language": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}, "max_chars": {"anyOf": [{"maximum": 1000000000, "minimum": 1, "type": "integer"}, {"type": "null"}], "default": null}, "max_results": {"default": 5, "type": "integer"}, "mode": {"anyOf": [{"enum": ["first", "merge", "smart", "free", "answer"], "type": "string"}, {"type": "null"}], "default": null}, "providers": {"default": [], "items": {"maxLength": 64, "type": "string"}, "maxItems": 50, "type": "array"}, "query": {"maxLength": 2000, "minLength": 1, "type": "string"}, "read_top": {"default": 0, "maximum": 5, "minimum": 0, "type": "integer"}, "scene": {"anyOf": [{"maxLength": 64, "type": "string"}, {"type": "null"}], "default": null}, "search_depth": {"default": "basic", "enum": ["basic", "advanced"], "type": "string"}, "start_date": {"anyOf": [{"format": "date", "type": "string"}, {"type": "null"}], "default": null}, "time_range": {"anyOf": [{"enum": ["day", "week", "month", "year"], "type": "string"}, {"type": "null"}], "default": null}, "timeout": {"anyOf": [{"exclusiveMinimum": 0, "maximum": 600, "type": "number"}, {"type": "null"}], "default": null}, "topic": {"default": "general", "enum": ["general", "news"], "type": "string"}}, "required": ["query"], "type": "object"}
  "Settings": {"properties": {"audit": {"$ref": "#/components/schemas/AuditSettings"}, "cache": {"$ref": "#/components/schemas/CacheSettings"}, "routing": {"$ref": "#/components/schemas/RoutingSettings"}}, "type": "object"}
  "Stats": {"properties": {"buckets": {"items": {"$ref": "#/components/schemas/Bucket"}, "type": "array"}, "by_client": {"additionalProperties": {"$ref": "#/components/schemas/Figures"}, "type": "object"}, "by_provider": {"additionalProperties": {"$ref": "#/components/schemas/Figures"}, "type": "object"}, "span": {"type": "string"}, "totals": {"$ref": "#/components/schemas/Figures"}}, "required": ["buckets", "by_client", "by_provider", "span", "totals"], "type": "object"}
  "Status": {"properties": {"cache": {"$ref": "#/components/schemas/CacheStatus"}, "degraded": {"items": {"type": "string"}, "type": "array"}, "providers": {"items": {"$ref": "#/components/schemas/ProviderStatus"}, "type": "array"}, "status": {"enum": ["ok", "degraded"], "type": "string"}, "streams": {"type": "integer"}, "uptime": {"type": "integer"}, "version": {"type": "string"}}, "required": ["status", "degraded", "version", "uptime", "streams", "providers", "cache"], "type": "object"}
  "Switched": {"properties": {"enabled": {"type": "boolean"}, "provider": {"type": "string"}, "status": {"type": "string"}}, "required": ["enabled", "provider", "status"], "type": "object"}
  "Tool": {"properties": {"description": {"type": "string"}, "inputSchema": {"additionalProperties": true, "type": "object"}, "name": {"type": "string"}}, "required": ["name", "description", "inputSchema"], "type": "object"}
  "ToolCall": {"properties": {"input": {"additionalProperties": true, "type": "object"}, "tool": {"type": "string"}}, "required": ["tool"], "type": "object"}
  "ToolContent": {"properties": {"text": {"type": "string"}, "type": {"const": "json", "type": "string"}}, "required": ["type", "text"], "type": "object"}
  "ToolList": {"properties": {"tools": {"items": {"$ref": "#/components/schemas/Tool"}, "type": "array"}}, "required": ["tools"], "type": "object"}
  "ToolReply": {"properties": {"content": {"items": {"$ref": "#/components/schemas/ToolContent"}, "type": "array"}}, "required": ["content"], "type": "object"}
  "UnreadPage": {"properties": {"error": {"type": "string"}, "url": {"type": "string"}}, "required": ["url", "error"], "type": "object"}
  "Usage": {"properties": {"amount": {"format": "double", "readOnly": true, "type": "number"}, "period": {"default": "", "readOnly": true, "type": "string"}, "scope": {"readOnly": true, "type": "string"}, "subject": {"readOnly": true, "type": ["string", "null"]}, "unit": {"readOnly": true, "type": "string"}, "updated_at": {"format": "date-time", "readOnly": true, "type": "string"}}, "required": ["amount", "period", "scope", "subject", "unit", "updated_at"], "type": "object"}
inputs:
  "DELETE /api/v1/clients/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "DELETE /api/v1/clients/{name}/token parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "DELETE /api/v1/keys/{id} parameters": {"properties": {"path id": {"pattern": "^[0-9]{1,18}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "DELETE /api/v1/providers/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "DELETE /api/v1/scenes/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "GET /admin/keys parameters": {"properties": {}, "required": [], "type": "object"}
  "GET /api/v1/breakers parameters": {"properties": {"query cursor": {"minLength": 1, "pattern": "^[0-9]{1,18}$", "type": "string"}, "query limit": {"default": 100, "maximum": 1000, "minimum": 1, "type": "integer"}}, "required": [], "type": "object"}
  "GET /api/v1/breakers/{id} parameters": {"properties": {"path id": {"pattern": "^[0-9]{1,18}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "GET /api/v1/clients parameters": {"properties": {"query cursor": {"minLength": 1, "pattern": "^[0-9]{1,18}$", "type": "string"}, "query limit": {"default": 100, "maximum": 1000, "minimum": 1, "type": "integer"}}, "required": [], "type": "object"}
  "GET /api/v1/clients/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "GET /api/v1/history parameters": {"properties": {"query cursor": {"minLength": 1, "pattern": "^[0-9]{1,18}$", "type": "string"}, "query limit": {"default": 100, "maximum": 1000, "minimum": 1, "type": "integer"}}, "required": [], "type": "object"}
  "GET /api/v1/keys parameters": {"properties": {"query cursor": {"minLength": 1, "pattern": "^[0-9]{1,18}$", "type": "string"}, "query limit": {"default": 100, "maximum": 1000, "minimum": 1, "type": "integer"}, "query provider": {"minLength": 1, "type": "string"}}, "required": [], "type": "object"}
  "GET /api/v1/keys/{id} parameters": {"properties": {"path id": {"pattern": "^[0-9]{1,18}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "GET /api/v1/providers parameters": {"properties": {"query cursor": {"minLength": 1, "pattern": "^[0-9]{1,18}$", "type": "string"}, "query limit": {"default": 100, "maximum": 1000, "minimum": 1, "type": "integer"}}, "required": [], "type": "object"}
  "GET /api/v1/providers/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "GET /api/v1/scenes parameters": {"properties": {"query cursor": {"minLength": 1, "pattern": "^[0-9]{1,18}$", "type": "string"}, "query limit": {"default": 100, "maximum": 1000, "minimum": 1, "type": "integer"}}, "required": [], "type": "object"}
  "GET /api/v1/scenes/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "GET /api/v1/search parameters": {"properties": {"header X-Bowen-Run": {"type": "string"}, "header X-Bowen-User": {"type": "string"}, "query cache": {"default": true, "type": "boolean"}, "query country": {"type": "string"}, "query end_date": {"format": "date", "type": "string"}, "query exclude_domains": {"default": [], "items": {"type": "string"}, "maxItems": 100, "type": "array"}, "query fallback": {"default": true, "type": "boolean"}, "query include_answer": {"default": false, "type": "boolean"}, "query include_domains": {"default": [], "items": {"type": "string"}, "maxItems": 100, "type": "array"}, "query language": {"type": "string"}, "query max_chars": {"maximum": 1000000000, "minimum": 1, "type": "integer"}, "query max_results": {"default": 5, "type": "integer"}, "query mode": {"enum": ["first", "merge", "smart", "free", "answer"], "type": "string"}, "query providers": {"default": [], "items": {"maxLength": 64, "type": "string"}, "maxItems": 50, "type": "array"}, "query query": {"maxLength": 2000, "minLength": 1, "type": "string"}, "query read_top": {"default": 0, "maximum": 5, "minimum": 0, "type": "integer"}, "query scene": {"maxLength": 64, "type": "string"}, "query search_depth": {"default": "basic", "enum": ["basic", "advanced"], "type": "string"}, "query start_date": {"format": "date", "type": "string"}, "query time_range": {"enum": ["day", "week", "month", "year"], "type": "string"}, "query timeout": {"exclusiveMinimum": 0, "maximum": 600, "type": "number"}, "query topic": {"default": "general", "enum": ["general", "news"], "type": "string"}}, "required": ["query query"], "type": "object"}
  "GET /api/v1/searches parameters": {"properties": {"query client": {"minLength": 1, "type": "string"}, "query cursor": {"minLength": 1, "pattern": "^[0-9]{1,17}_[0-9a-f]{32}$", "type": "string"}, "query end_user": {"minLength": 1, "type": "string"}, "query limit": {"default": 100, "maximum": 1000, "minimum": 1, "type": "integer"}, "query outcome": {"enum": ["ok", "empty", "partial", "stale", "failed", "refused", "cancelled"], "minLength": 1, "type": "string"}, "query provider": {"maxLength": 200, "minLength": 1, "type": "string"}, "query run": {"minLength": 1, "type": "string"}, "query since": {"format": "date-time", "type": "string"}, "query text": {"maxLength": 4000, "minLength": 1, "type": "string"}, "query until": {"format": "date-time", "type": "string"}}, "required": [], "type": "object"}
  "GET /api/v1/searches/export parameters": {"properties": {"query client": {"minLength": 1, "type": "string"}, "query end_user": {"minLength": 1, "type": "string"}, "query format": {"default": "csv", "enum": ["csv", "jsonl"], "minLength": 1, "type": "string"}, "query outcome": {"enum": ["ok", "empty", "partial", "stale", "failed", "refused", "cancelled"], "minLength": 1, "type": "string"}, "query provider": {"maxLength": 200, "minLength": 1, "type": "string"}, "query run": {"minLength": 1, "type": "string"}, "query since": {"format": "date-time", "type": "string"}, "query text": {"maxLength": 4000, "minLength": 1, "type": "string"}, "query until": {"format": "date-time", "type": "string"}}, "required": [], "type": "object"}
  "GET /api/v1/searches/{id} parameters": {"properties": {"path id": {"pattern": "^[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "GET /api/v1/settings parameters": {"properties": {}, "required": [], "type": "object"}
  "GET /api/v1/stats parameters": {"properties": {"query span": {"default": "day", "enum": ["day", "week", "month"], "minLength": 1, "type": "string"}}, "required": [], "type": "object"}
  "GET /api/v1/usage parameters": {"properties": {"query cursor": {"minLength": 1, "pattern": "^[0-9]{1,18}$", "type": "string"}, "query limit": {"default": 100, "maximum": 1000, "minimum": 1, "type": "integer"}, "query period": {"minLength": 1, "type": "string"}, "query unit": {"enum": ["credits", "dollars", "searches", "run"], "minLength": 1, "type": "string"}}, "required": [], "type": "object"}
  "GET /health parameters": {"properties": {}, "required": [], "type": "object"}
  "GET /providers parameters": {"properties": {}, "required": [], "type": "object"}
  "GET /ready parameters": {"properties": {}, "required": [], "type": "object"}
  "GET /status parameters": {"properties": {}, "required": [], "type": "object"}
  "PATCH /api/v1/clients/{name} application/json": {"$ref": "#/components/schemas/PatchedClientRequest"}
  "PATCH /api/v1/clients/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "PATCH /api/v1/keys/{id} application/json": {"$ref": "#/components/schemas/PatchedKeyRequest"}
  "PATCH /api/v1/keys/{id} parameters": {"properties": {"path id": {"pattern": "^[0-9]{1,18}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "PATCH /api/v1/providers/{name} application/json": {"$ref": "#/components/schemas/PatchedProviderRequest"}
  "PATCH /api/v1/providers/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "PATCH /api/v1/scenes/{name} application/json": {"$ref": "#/components/schemas/PatchedSceneRequest"}
  "PATCH /api/v1/scenes/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "PATCH /api/v1/settings application/json": {"$ref": "#/components/schemas/PatchedSettingsRequest"}
  "PATCH /api/v1/settings parameters": {"properties": {}, "required": [], "type": "object"}
  "POST /admin/cache/clear parameters": {"properties": {}, "required": [], "type": "object"}
  "POST /api/v1/breakers/{id}/hold parameters": {"properties": {"path id": {"pattern": "^[0-9]{1,18}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "POST /api/v1/breakers/{id}/reset parameters": {"properties": {"path id": {"pattern": "^[0-9]{1,18}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "POST /api/v1/clients application/json": {"$ref": "#/components/schemas/ClientRequest"}
  "POST /api/v1/clients parameters": {"properties": {}, "required": [], "type": "object"}
  "POST /api/v1/clients/{name}/token application/json": {"$ref": "#/components/schemas/RotationRequest"}
  "POST /api/v1/clients/{name}/token parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "POST /api/v1/crawl application/json": {"$ref": "#/components/schemas/CrawlRequest"}
  "POST /api/v1/crawl parameters": {"properties": {"header X-Bowen-Run": {"type": "string"}, "header X-Bowen-User": {"type": "string"}}, "required": [], "type": "object"}
  "POST /api/v1/extract application/json": {"$ref": "#/components/schemas/ExtractRequest"}
  "POST /api/v1/extract parameters": {"properties": {"header X-Bowen-Run": {"type": "string"}, "header X-Bowen-User": {"type": "string"}}, "required": [], "type": "object"}
  "POST /api/v1/keys application/json": {"$ref": "#/components/schemas/NewKeysRequest"}
  "POST /api/v1/keys parameters": {"properties": {}, "required": [], "type": "object"}
  "POST /api/v1/keys/{id}/check parameters": {"properties": {"path id": {"pattern": "^[0-9]{1,18}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "POST /api/v1/map application/json": {"$ref": "#/components/schemas/MapRequest"}
  "POST /api/v1/map parameters": {"properties": {"header X-Bowen-Run": {"type": "string"}, "header X-Bowen-User": {"type": "string"}}, "required": [], "type": "object"}
  "POST /api/v1/providers application/json": {"$ref": "#/components/schemas/ProviderRequest"}
  "POST /api/v1/providers parameters": {"properties": {}, "required": [], "type": "object"}
  "POST /api/v1/scenes application/json": {"$ref": "#/components/schemas/SceneRequest"}
  "POST /api/v1/scenes parameters": {"properties": {}, "required": [], "type": "object"}
  "POST /api/v1/search application/json": {"$ref": "#/components/schemas/SearchRequest"}
  "POST /api/v1/search parameters": {"properties": {"header X-Bowen-Run": {"type": "string"}, "header X-Bowen-User": {"type": "string"}}, "required": [], "type": "object"}
  "POST /search application/json": {"$ref": "#/components/schemas/AnswerRequest"}
  "POST /search parameters": {"properties": {"header X-Bowen-Run": {"type": "string"}, "header X-Bowen-User": {"type": "string"}}, "required": [], "type": "object"}
  "POST /tools/call application/json": {"$ref": "#/components/schemas/ToolCall"}
  "POST /tools/call parameters": {"properties": {"header X-Bowen-Run": {"type": "string"}, "header X-Bowen-User": {"type": "string"}, "query toolset": {"type": "string"}}, "required": [], "type": "object"}
  "POST /tools/list parameters": {"properties": {"query toolset": {"type": "string"}}, "required": [], "type": "object"}
  "PUT /admin/provider/{name}/disable parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "PUT /admin/provider/{name}/enable parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "PUT /api/v1/clients/{name} application/json": {"$ref": "#/components/schemas/ClientRequest"}
  "PUT /api/v1/clients/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "PUT /api/v1/keys/{id} application/json": {"$ref": "#/components/schemas/KeyRequest"}
  "PUT /api/v1/keys/{id} parameters": {"properties": {"path id": {"pattern": "^[0-9]{1,18}$", "type": "string"}}, "required": ["path id"], "type": "object"}
  "PUT /api/v1/providers/{name} application/json": {"$ref": "#/components/schemas/ProviderRequest"}
  "PUT /api/v1/providers/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "PUT /api/v1/scenes/{name} application/json": {"$ref": "#/components/schemas/SceneRequest"}
  "PUT /api/v1/scenes/{name} parameters": {"properties": {"path name": {"pattern": "^[\\w.-]+$", "type": "string"}}, "required": ["path name"], "type": "object"}
  "tavily-mcp: crawl": {"additionalProperties": true, "properties": {"instructions": {"type": "string"}, "limit": {"type": "integer"}, "max_depth": {"type": "integer"}, "url": {"type": "string"}}, "required": ["url"], "type": "object"}
  "tavily-mcp: extract": {"additionalProperties": true, "properties": {"format": {"enum": ["markdown", "text"], "type": "string"}, "urls": {"items": {"type": "string"}, "type": "array"}}, "required": ["urls"], "type": "object"}
  "tavily-mcp: map": {"additionalProperties": true, "properties": {"depth": {"type": "integer"}, "limit": {"type": "integer"}, "url": {"type": "string"}}, "required": ["url"], "type": "object"}
  "tavily-mcp: search": {"additionalProperties": true, "properties": {"days": {"type": "integer"}, "include_answer": {"type": "boolean"}, "include_domains": {"items": {"type": "string"}, "type": "array"}, "max_results": {"type": "integer"}, "query": {"type": "string"}, "search_depth": {"enum": ["basic", "advanced"], "type": "string"}, "topic": {"enum": ["general", "news", "finance"], "type": "string"}}, "required": ["query"], "type": "object"}
  "toolset answer: web_search": {"properties": {"provider": {"type": "string"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset default: crawl": {"properties": {"instructions": {"type": "string"}, "limit": {"default": 10, "type": "integer"}, "max_chars": {"type": "integer"}, "max_depth": {"default": 1, "type": "integer"}, "url": {"type": "string"}}, "required": ["url"], "type": "object"}
  "toolset default: extract": {"properties": {"format": {"default": "markdown", "enum": ["markdown", "text"], "type": "string"}, "max_chars": {"type": "integer"}, "query": {"type": "string"}, "urls": {"items": {"type": "string"}, "type": "array"}}, "required": ["urls"], "type": "object"}
  "toolset default: map": {"properties": {"limit": {"default": 50, "type": "integer"}, "max_depth": {"default": 1, "type": "integer"}, "url": {"type": "string"}}, "required": ["url"], "type": "object"}
  "toolset default: web_search": {"properties": {"country": {"type": "string"}, "end_date": {"type": "string"}, "exclude_domains": {"items": {"type": "string"}, "type": "array"}, "include_answer": {"default": false, "type": "boolean"}, "include_domains": {"items": {"type": "string"}, "type": "array"}, "language": {"type": "string"}, "max_chars": {"type": "integer"}, "max_results": {"default": 5, "type": "integer"}, "mode": {"enum": ["first", "merge", "smart", "free", "answer"], "type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "read_top": {"default": 0, "type": "integer"}, "search_depth": {"default": "basic", "enum": ["basic", "advanced"], "type": "string"}, "start_date": {"type": "string"}, "time_range": {"enum": ["day", "week", "month", "year"], "type": "string"}, "topic": {"default": "general", "enum": ["general", "news"], "type": "string"}}, "required": ["query"], "type": "object"}
  "toolset minimal: web_search": {"properties": {"query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset smart: search_bing": {"properties": {"count": {"default": 5, "type": "integer"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset smart: search_brave": {"properties": {"count": {"default": 5, "type": "integer"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset smart: search_duckduckgo": {"properties": {"count": {"default": 5, "type": "integer"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset smart: search_exa": {"properties": {"count": {"default": 5, "type": "integer"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset smart: search_firecrawl": {"properties": {"count": {"default": 5, "type": "integer"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset smart: search_free": {"properties": {"count": {"default": 5, "type": "integer"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset smart: search_tavily": {"properties": {"count": {"default": 5, "type": "integer"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset smart: smart_search": {"properties": {"count": {"default": 5, "type": "integer"}, "mode": {"type": "string"}, "query": {"type": "string"}}, "required": ["query"], "type": "object"}
  "toolset tavily: crawl": {"additionalProperties": true, "properties": {"instructions": {"type": "string"}, "limit": {"type": "integer"}, "max_depth": {"type": "integer"}, "url": {"type": "string"}}, "required": ["url"], "type": "object"}
  "toolset tavily: extract": {"additionalProperties": true, "properties": {"format": {"enum": ["markdown", "text"], "type": "string"}, "urls": {"items": {"type": "string"}, "type": "array"}}, "required": ["urls"], "type": "object"}
  "toolset tavily: map": {"additionalProperties": true, "properties": {"depth": {"type": "integer"}, "limit": {"type": "integer"}, "url": {"type": "string"}}, "required": ["url"], "type": "object"}
  "toolset tavily: search": {"additionalProperties": true, "properties": {"days": {"type": "integer"}, "include_answer": {"type": "boolean"}, "include_domains": {"items": {"type": "string"}, "type": "array"}, "max_results": {"type": "integer"}, "query": {"type": "string"}, "search_depth": {"enum": ["basic", "advanced"], "type": "string"}, "topic": {"enum": ["general", "news", "finance"], "type": "string"}}, "required": ["query"], "type": "object"}
offers:
  "call of answer web_search": [".answer: string", ".cached: boolean", ".id: string", ".latency_ms: number", ".model: string", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of default crawl": [".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".providers: array", ".providers[]: string", ".results: array", ".results[].content: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".truncated: boolean", "succeeds", "text"]
  "call of default extract": [".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".providers: array", ".providers[]: string", ".results: array", ".results[].content: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".truncated: boolean", "succeeds", "text"]
  "call of default map": [".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".providers: array", ".providers[]: string", ".truncated: boolean", ".urls: array", ".urls[]: string", "succeeds", "text"]
  "call of default web_search": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of minimal web_search": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of smart search_bing": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published: string", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of smart search_brave": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published: string", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".scene: string", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of smart search_duckduckgo": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published: string", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of smart search_exa": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published: string", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".scene: string", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of smart search_firecrawl": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notes[]: string", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published: string", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".scene: string", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of smart search_free": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published: string", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of smart search_tavily": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".scene: string", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of smart smart_search": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published: string", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".scene: string", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "call of tavily crawl": [".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".providers: array", ".providers[]: string", ".results: array", ".results[].content: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".truncated: boolean", "succeeds", "text"]
  "call of tavily extract": [".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".providers: array", ".providers[]: string", ".results: array", ".results[].content: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".truncated: boolean", "succeeds", "text"]
  "call of tavily map": [".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".providers: array", ".providers[]: string", ".truncated: boolean", ".urls: array", ".urls[]: string", "succeeds", "text"]
  "call of tavily search": [".answer", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".notice: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "succeeds", "text"]
  "celery tasks": ["bowen.check_keys", "bowen.forecast_credit", "bowen.roll_up", "bowen.send_alerts", "bowen.tidy"]
  "command backup": ["--config takes 1", "--help takes 0", "--without-secrets takes 0", "-h takes 0", "<folder> takes 1"]
  "command connect": ["--config takes 1", "--help takes 0", "--token takes 1", "--url takes 1", "-h takes 0", "<client> claude-code", "<client> claude-desktop", "<client> codex", "<client> curl", "<client> cursor", "<client> open-webui", "<client> takes 1", "<client> vscode"]
  "command demo": ["--config takes 1", "--help takes 0", "--host takes 1", "--metrics-host takes 1", "--metrics-port takes 1", "--no-scheduler takes 0", "--port takes 1", "--workers takes 1", "-h takes 0"]
  "command doctor": ["--config takes 1", "--help takes 0", "--live takes 0", "-h takes 0"]
  "command erase": ["--before takes 1", "--client takes 1", "--config takes 1", "--end-user takes 1", "--help takes 0", "--yes takes 0", "-h takes 0"]
  "command key": ["--account takes 1", "--config takes 1", "--help takes 0", "--label takes 1", "-h takes 0", "<action> add", "<action> list", "<action> revoke", "<action> takes 1", "<subject> takes 0", "<subject> takes 1", "<subject> takes many"]
  "command loaddata": ["--app takes 1", "--database default", "--database takes 1", "--exclude takes 1", "--force-color takes 0", "--format takes 1", "--help takes 0", "--ignorenonexistent takes 0", "--no-color takes 0", "--pythonpath takes 1", "--settings takes 1", "--skip-checks takes 0", "--traceback takes 0", "--verbosity 0", "--verbosity 1", "--verbosity 2", "--verbosity 3", "--verbosity takes 1", "--version takes 0", "-e takes 1", "-h takes 0", "-i takes 0", "-v 0", "-v 1", "-v 2", "-v 3", "-v takes 1", "<args> takes 1", "<args> takes many"]
  "command password": ["--config takes 1", "--help takes 0", "-h takes 0", "<user> takes 0", "<user> takes 1"]
  "command rotate_keys": ["--config takes 1", "--help takes 0", "-h takes 0"]
  "command scheduler": ["--child takes 0", "--config takes 1", "--help takes 0", "-h takes 0", "<part> beat", "<part> takes 1", "<part> worker"]
  "command search": ["--cache takes 0", "--config takes 1", "--country takes 1", "--end-date takes 1", "--exclude-domains takes 1", "--fallback takes 0", "--help takes 0", "--include-answer takes 0", "--include-domains takes 1", "--json takes 0", "--language takes 1", "--max-chars takes 1", "--max-results takes 1", "--mode takes 1", "--no-cache takes 0", "--no-fallback takes 0", "--no-include-answer takes 0", "--providers takes 1", "--read-top takes 1", "--scene takes 1", "--search-depth takes 1", "--start-date takes 1", "--time-range takes 1", "--timeout takes 1", "--topic takes 1", "-h takes 0", "<query> takes 1", "<query> takes many"]
  "command serve": ["--config takes 1", "--help takes 0", "--host takes 1", "--metrics-host takes 1", "--metrics-port takes 1", "--no-scheduler takes 0", "--port takes 1", "--workers takes 1", "-h takes 0"]
  "command stdio": ["--config takes 1", "--help takes 0", "--toolset takes 1", "-h takes 0"]
  "command token": ["--admin takes 0", "--config takes 1", "--grace takes 1", "--help takes 0", "--revoke takes 0", "-h takes 0", "<name> takes 1"]
  "console scripts": ["bowen", "tavily-mcp"]
  "metric bowen_active_keys": ["bowen_active_keys", "gauge", "label provider"]
  "metric bowen_cache_hits": ["bowen_cache_hits_total", "counter"]
  "metric bowen_cache_hits_l2": ["bowen_cache_hits_l2_total", "counter"]
  "metric bowen_cache_misses": ["bowen_cache_misses_total", "counter"]
  "metric bowen_degraded": ["bowen_degraded", "gauge", "label part", "part=audit", "part=database", "part=redis"]
  "metric bowen_search": ["bowen_search_total", "counter", "label provider"]
  "metric bowen_search_duration_seconds": ["bowen_search_duration_seconds_bucket", "bowen_search_duration_seconds_count", "bowen_search_duration_seconds_sum", "histogram", "label le"]
  "metric bowen_search_errors": ["bowen_search_errors_total", "counter", "label reason", "reason=all_providers_failed"]
  "metric django_http_requests_before_middlewares": ["counter", "django_http_requests_before_middlewares_total"]
  "metric django_http_requests_body_total_bytes": ["django_http_requests_body_total_bytes_bucket", "django_http_requests_body_total_bytes_count", "django_http_requests_body_total_bytes_sum", "histogram", "label le"]
  "metric django_http_requests_latency_including_middlewares_seconds": ["django_http_requests_latency_including_middlewares_seconds_bucket", "django_http_requests_latency_including_middlewares_seconds_count", "django_http_requests_latency_including_middlewares_seconds_sum", "histogram", "label le"]
  "metric django_http_requests_latency_seconds_by_view_method": ["django_http_requests_latency_seconds_by_view_method_bucket", "django_http_requests_latency_seconds_by_view_method_count", "django_http_requests_latency_seconds_by_view_method_sum", "histogram", "label le", "label method", "label view"]
  "metric django_http_requests_total_by_method": ["counter", "django_http_requests_total_by_method_total", "label method"]
  "metric django_http_requests_total_by_transport": ["counter", "django_http_requests_total_by_transport_total", "label transport"]
  "metric django_http_requests_total_by_view_transport_method": ["counter", "django_http_requests_total_by_view_transport_method_total", "label method", "label transport", "label view"]
  "metric django_http_requests_unknown_latency": ["counter", "django_http_requests_unknown_latency_total"]
  "metric django_http_requests_unknown_latency_including_middlewares": ["counter", "django_http_requests_unknown_latency_including_middlewares_total"]
  "openapi DELETE /api/v1/clients/{name}": ["204", "400", "401", "403", "404", "409", "413", "503", "id clients_destroy"]
  "openapi DELETE /api/v1/clients/{name}/token": ["204", "400", "401", "403", "404", "409", "413", "503", "id clients_token_destroy"]
  "openapi DELETE /api/v1/keys/{id}": ["204", "400", "401", "403", "404", "409", "413", "503", "id keys_destroy"]
  "openapi DELETE /api/v1/providers/{name}": ["204", "400", "401", "403", "404", "409", "413", "503", "id providers_destroy"]
  "openapi DELETE /api/v1/scenes/{name}": ["204", "400", "401", "403", "404", "409", "413", "503", "id scenes_destroy"]
  "openapi GET /admin/keys": ["200", "400", "401", "403", "503", "id compat_admin_keys_retrieve"]
  "openapi GET /api/v1/breakers": ["200", "400", "401", "403", "503", "id breakers_list"]
  "openapi GET /api/v1/breakers/{id}": ["200", "400", "401", "403", "404", "503", "id breakers_retrieve"]
  "openapi GET /api/v1/clients": ["200", "400", "401", "403", "503", "id clients_list"]
  "openapi GET /api/v1/clients/{name}": ["200", "400", "401", "403", "404", "503", "id clients_retrieve"]
  "openapi GET /api/v1/history": ["200", "400", "401", "403", "503", "id history_list"]
  "openapi GET /api/v1/keys": ["200", "400", "401", "403", "503", "id keys_list"]
  "openapi GET /api/v1/keys/{id}": ["200", "400", "401", "403", "404", "503", "id keys_retrieve"]
  "openapi GET /api/v1/providers": ["200", "400", "401", "403", "503", "id providers_list"]
  "openapi GET /api/v1/providers/{name}": ["200", "400", "401", "403", "404", "503", "id providers_retrieve"]
  "openapi GET /api/v1/scenes": ["200", "400", "401", "403", "503", "id scenes_list"]
  "openapi GET /api/v1/scenes/{name}": ["200", "400", "401", "403", "404", "503", "id scenes_retrieve"]
  "openapi GET /api/v1/search": ["200", "400", "401", "403", "413", "429", "502", "503", "504", "id get_api_v1_search"]
  "openapi GET /api/v1/searches": ["200", "400", "401", "403", "503", "id searches_list"]
  "openapi GET /api/v1/searches/export": ["200", "400", "401", "403", "503", "id searches_export_retrieve"]
  "openapi GET /api/v1/searches/{id}": ["200", "400", "401", "403", "404", "503", "id searches_retrieve"]
  "openapi GET /api/v1/settings": ["200", "400", "401", "403", "503", "id settings_retrieve"]
  "openapi GET /api/v1/stats": ["200", "400", "401", "403", "503", "id stats_retrieve"]
  "openapi GET /api/v1/usage": ["200", "400", "401", "403", "503", "id usage_list"]
  "openapi GET /health": ["200", "400", "401", "403", "413", "id get_health"]
  "openapi GET /providers": ["200", "400", "401", "403", "503", "id compat_providers_retrieve"]
  "openapi GET /ready": ["200", "400", "401", "403", "413", "503", "id get_ready"]
  "openapi GET /status": ["200", "400", "401", "403", "413", "id get_status"]
  "openapi PATCH /api/v1/clients/{name}": ["200", "400", "401", "403", "404", "409", "413", "503", "id clients_partial_update"]
  "openapi PATCH /api/v1/keys/{id}": ["200", "400", "401", "403", "404", "409", "413", "503", "id keys_partial_update"]
  "openapi PATCH /api/v1/providers/{name}": ["200", "400", "401", "403", "404", "409", "413", "503", "id providers_partial_update"]
  "openapi PATCH /api/v1/scenes/{name}": ["200", "400", "401", "403", "404", "409", "413", "503", "id scenes_partial_update"]
  "openapi PATCH /api/v1/settings": ["200", "400", "401", "403", "409", "413", "503", "id settings_partial_update"]
  "openapi POST /admin/cache/clear": ["200", "400", "401", "403", "409", "413", "503", "id compat_admin_cache_clear_create"]
  "openapi POST /api/v1/breakers/{id}/hold": ["200", "400", "401", "403", "404", "409", "413", "503", "id breakers_hold_create"]
  "openapi POST /api/v1/breakers/{id}/reset": ["200", "400", "401", "403", "404", "409", "413", "503", "id breakers_reset_create"]
  "openapi POST /api/v1/clients": ["201", "400", "401", "403", "409", "413", "503", "id clients_create"]
  "openapi POST /api/v1/clients/{name}/token": ["200", "400", "401", "403", "404", "409", "413", "503", "id clients_token_create"]
  "openapi POST /api/v1/crawl": ["200", "400", "401", "403", "413", "429", "502", "503", "504", "id post_api_v1_crawl"]
  "openapi POST /api/v1/extract": ["200", "400", "401", "403", "413", "429", "502", "503", "504", "id post_api_v1_extract"]
  "openapi POST /api/v1/keys": ["200", "201", "400", "401", "403", "409", "413", "503", "id keys_create"]
  "openapi POST /api/v1/keys/{id}/check": ["200", "400", "401", "403", "404", "409", "413", "503", "id keys_check_create"]
  "openapi POST /api/v1/map": ["200", "400", "401", "403", "413", "429", "502", "503", "504", "id post_api_v1_map"]
  "openapi POST /api/v1/providers": ["201", "400", "401", "403", "409", "413", "503", "id providers_create"]
  "openapi POST /api/v1/scenes": ["201", "400", "401", "403", "409", "413", "503", "id scenes_create"]
  "openapi POST /api/v1/search": ["200", "400", "401", "403", "413", "429", "502", "503", "504", "id post_api_v1_search"]
  "openapi POST /search": ["200", "400", "401", "403", "413", "429", "502", "503", "504", "id post_search"]
  "openapi POST /tools/call": ["200", "400", "401", "403", "413", "429", "502", "503", "504", "id post_tools_call"]
  "openapi POST /tools/list": ["200", "400", "401", "403", "413", "id post_tools_list"]
  "openapi PUT /admin/provider/{name}/disable": ["200", "400", "401", "403", "404", "409", "413", "503", "id compat_admin_provider_disable_update"]
  "openapi PUT /admin/provider/{name}/enable": ["200", "400", "401", "403", "404", "409", "413", "503", "id compat_admin_provider_enable_update"]
  "openapi PUT /api/v1/clients/{name}": ["200", "400", "401", "403", "404", "409", "413", "503", "id clients_update"]
  "openapi PUT /api/v1/keys/{id}": ["200", "400", "401", "403", "404", "409", "413", "503", "id keys_update"]
  "openapi PUT /api/v1/providers/{name}": ["200", "400", "401", "403", "404", "409", "413", "503", "id providers_update"]
  "openapi PUT /api/v1/scenes/{name}": ["200", "400", "401", "403", "404", "409", "413", "503", "id scenes_update"]
  "output of search --json": [".answer", ".attempts: array", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[]: object", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean"]
  "python bowen.plugin": ["Adapter", "Balance", "Call", "Complaint", "Endpoint", "Found", "Hit", "Outcome", "ProviderError", "Query", "Reply", "Send", "published", "read_hits"]
  "python bowen.plugin.Adapter": ["base_url", "build", "build_check", "check", "check_interval", "check_options", "classify", "credits", "errors", "fetch", "filters", "key_page", "key_prefix", "keyless", "kind", "label", "max_query_chars", "max_query_words", "needs_key", "notice", "obstacles", "operations", "parse", "parse_check", "price", "read", "reading_credits", "refine", "require_options", "room", "search", "shows_balance", "site_operators", "timeout", "turns", "understand"]
  "python bowen.plugin.Adapter()": ["sync"]
  "python bowen.plugin.Adapter.build()": ["keyword endpoint", "keyword query", "keyword self", "position 0: self", "position 1: query", "position 2: endpoint", "sync"]
  "python bowen.plugin.Adapter.build_check()": ["keyword endpoint", "keyword self", "position 0: self", "position 1: endpoint", "sync"]
  "python bowen.plugin.Adapter.check()": ["async", "keyword endpoint", "keyword self", "keyword send", "position 0: self", "position 1: endpoint", "position 2: send"]
  "python bowen.plugin.Adapter.check_options()": ["keyword options", "keyword self", "position 0: self", "position 1: options", "sync"]
  "python bowen.plugin.Adapter.classify()": ["keyword reply", "keyword self", "position 0: self", "position 1: reply", "sync"]
  "python bowen.plugin.Adapter.credits()": ["keyword query", "keyword self", "position 0: self", "position 1: query", "sync"]
  "python bowen.plugin.Adapter.fetch()": ["async", "keyword call", "keyword self", "keyword send", "position 0: self", "position 1: call", "position 2: send"]
  "python bowen.plugin.Adapter.obstacles()": ["keyword query", "keyword self", "position 0: self", "position 1: query", "sync"]
  "python bowen.plugin.Adapter.parse()": ["keyword query", "keyword reply", "keyword self", "position 0: self", "position 1: reply", "position 2: query", "sync"]
  "python bowen.plugin.Adapter.parse_check()": ["keyword reply", "keyword self", "position 0: self", "position 1: reply", "sync"]
  "python bowen.plugin.Adapter.read()": ["async", "keyword endpoint", "keyword reading", "keyword self", "keyword send", "position 0: self", "position 1: reading", "position 2: endpoint", "position 3: send"]
  "python bowen.plugin.Adapter.reading_credits()": ["keyword reading", "keyword self", "position 0: self", "position 1: reading", "sync"]
  "python bowen.plugin.Adapter.refine()": ["keyword complaint", "keyword error", "keyword reply", "keyword self", "position 0: self", "position 1: error", "position 2: complaint", "position 3: reply", "sync"]
  "python bowen.plugin.Adapter.require_options()": ["keyword endpoint", "keyword self", "position 0: self", "position 1: endpoint", "sync"]
  "python bowen.plugin.Adapter.room()": ["keyword query", "keyword self", "position 0: self", "position 1: query", "sync"]
  "python bowen.plugin.Adapter.search()": ["async", "keyword endpoint", "keyword query", "keyword self", "keyword send", "position 0: self", "position 1: query", "position 2: endpoint", "position 3: send"]
  "python bowen.plugin.Adapter.turns()": ["keyword options", "keyword self", "position 0: self", "position 1: options", "sync"]
  "python bowen.plugin.Adapter.understand()": ["async", "keyword parse", "keyword reply", "keyword self", "position 0: self", "position 1: reply", "position 2: parse"]
  "python bowen.plugin.Balance": ["is a dataclass", "remaining", "resets_at", "used"]
  "python bowen.plugin.Balance()": ["keyword remaining", "keyword resets_at", "keyword used", "position 0: remaining", "position 1: used", "position 2: resets_at", "sync"]
  "python bowen.plugin.Call": ["form", "headers", "is a dataclass", "is mutable", "json", "method", "params", "url"]
  "python bowen.plugin.Call()": ["keyword form", "keyword headers", "keyword json", "keyword method", "keyword params", "keyword url", "position 0: method", "position 1: url", "position 2: headers", "position 3: params", "position 4: json", "position 5: form", "sync"]
  "python bowen.plugin.Complaint": ["codes", "is a dataclass", "is_web_page", "message", "status", "summary"]
  "python bowen.plugin.Complaint()": ["keyword codes", "keyword is_web_page", "keyword message", "keyword status", "position 0: status", "position 1: message", "position 2: codes", "position 3: is_web_page", "sync"]
  "python bowen.plugin.Endpoint": ["base_url", "is a dataclass", "key", "options"]
  "python bowen.plugin.Endpoint()": ["keyword base_url", "keyword key", "keyword options", "position 0: base_url", "position 1: key", "position 2: options", "sync"]
  "python bowen.plugin.Found": ["answer", "cost", "credits", "hits", "is a dataclass", "is mutable", "model", "notes"]
  "python bowen.plugin.Found()": ["keyword answer", "keyword cost", "keyword credits", "keyword hits", "keyword model", "keyword notes", "position 0: hits", "position 1: answer", "position 2: notes", "position 3: credits", "position 4: cost", "position 5: model", "sync"]
  "python bowen.plugin.Hit": ["content", "is a dataclass", "is mutable", "published", "snippet", "title", "url"]
  "python bowen.plugin.Hit()": ["keyword content", "keyword published", "keyword snippet", "keyword title", "keyword url", "position 0: title", "position 1: url", "position 2: snippet", "position 3: published", "position 4: content", "sync"]
  "python bowen.plugin.Outcome": ["BLOCKED = blocked", "CANCELLED = cancelled", "EMPTY = empty", "INVALID = invalid", "LOST = lost", "OK = ok", "OUTAGE = outage", "PROBING = probing", "REFUSED = refused", "RETIRED = retired", "SKIPPED = skipped", "SPENT = spent", "THROTTLED = throttled", "TIMEOUT = timeout", "UNRELATED = unrelated"]
  "python bowen.plugin.ProviderError": ["by_model", "key_only", "message", "outcome", "retry_after"]
  "python bowen.plugin.ProviderError()": ["keyword key_only", "keyword message", "keyword outcome", "keyword retry_after", "position 0: outcome", "position 1: message", "sync"]
  "python bowen.plugin.Query": ["country", "end_date", "exclude_domains", "extras", "filters", "include_answer", "include_domains", "is a dataclass", "language", "max_results", "search_depth", "since", "start_date", "text", "time_range", "today", "topic"]
  "python bowen.plugin.Query()": ["keyword country", "keyword end_date", "keyword exclude_domains", "keyword extras", "keyword include_answer", "keyword include_domains", "keyword language", "keyword max_results", "keyword search_depth", "keyword start_date", "keyword text", "keyword time_range", "keyword today", "keyword topic", "position 0: text", "position 10: country", "position 11: language", "position 12: include_answer", "position 13: extras", "position 1: today", "position 2: max_results", "position 3: topic", "position 4: search_depth", "position 5: time_range", "position 6: start_date", "position 7: end_date", "position 8: include_domains", "position 9: exclude_domains", "sync"]
  "python bowen.plugin.Query.filters()": ["keyword self", "position 0: self", "sync"]
  "python bowen.plugin.Reply": ["body", "headers", "is a dataclass", "is mutable", "json", "status", "text"]
  "python bowen.plugin.Reply()": ["keyword body", "keyword headers", "keyword status", "position 0: status", "position 1: body", "position 2: headers", "sync"]
  "python bowen.plugin.Reply.json()": ["keyword self", "position 0: self", "sync"]
  "python bowen.plugin.published()": ["keyword today", "keyword value", "position 0: value", "position 1: today", "sync"]
  "python bowen.plugin.read_hits()": ["keyword read", "keyword rows", "position 0: rows", "position 1: read", "sync"]
  "python bowen.tavily_mcp": ["TavilyClient", "TavilyConfig", "call_tavily_search", "extract_answer", "parse_items"]
  "python bowen.tavily_mcp.TavilyClient": ["__enter__", "__exit__", "close", "crawl", "extract", "map", "search"]
  "python bowen.tavily_mcp.TavilyClient()": ["keyword config", "position 0: config", "sync"]
  "python bowen.tavily_mcp.TavilyClient.__enter__()": ["keyword self", "position 0: self", "sync"]
  "python bowen.tavily_mcp.TavilyClient.__exit__()": ["keyword self", "position 0: self", "sync", "variadic positional"]
  "python bowen.tavily_mcp.TavilyClient.close()": ["keyword self", "position 0: self", "sync"]
  "python bowen.tavily_mcp.TavilyClient.crawl()": ["keyword self", "keyword url", "position 0: self", "position 1: url", "sync", "variadic keyword"]
  "python bowen.tavily_mcp.TavilyClient.extract()": ["keyword self", "keyword urls", "position 0: self", "position 1: urls", "sync", "variadic keyword"]
  "python bowen.tavily_mcp.TavilyClient.map()": ["keyword self", "keyword url", "position 0: self", "position 1: url", "sync", "variadic keyword"]
  "python bowen.tavily_mcp.TavilyClient.search()": ["keyword query", "keyword self", "position 0: self", "position 1: query", "sync", "variadic keyword"]
  "python bowen.tavily_mcp.TavilyConfig": ["auth_header_name", "auth_header_value", "days", "enabled", "from_env", "include_answer", "is a dataclass", "is mutable", "is_local", "max_results", "safe_dict", "search_depth", "timeout_s", "topic", "url"]
  "python bowen.tavily_mcp.TavilyConfig()": ["keyword auth_header_name", "keyword auth_header_value", "keyword days", "keyword enabled", "keyword include_answer", "keyword max_results", "keyword search_depth", "keyword timeout_s", "keyword topic", "keyword url", "position 0: enabled", "position 1: url", "position 2: auth_header_name", "position 3: auth_header_value", "position 4: timeout_s", "position 5: max_results", "position 6: search_depth", "position 7: topic", "position 8: days", "position 9: include_answer", "sync"]
  "python bowen.tavily_mcp.TavilyConfig.from_env()": ["sync"]
  "python bowen.tavily_mcp.TavilyConfig.safe_dict()": ["keyword self", "position 0: self", "sync"]
  "python bowen.tavily_mcp.call_tavily_search()": ["keyword query", "position 0: query", "sync", "variadic keyword"]
  "python bowen.tavily_mcp.extract_answer()": ["keyword text", "position 0: text", "sync"]
  "python bowen.tavily_mcp.parse_items()": ["keyword text", "position 0: text", "sync"]
  "python deployment": ["bowen.asgi:application", "bowen.celery:app", "bowen.settings:DATABASES"]
  "python tavily_mcp": ["TavilyClient", "TavilyConfig", "call_tavily_search", "extract_answer", "parse_items"]
  "python tavily_mcp.TavilyClient": ["__enter__", "__exit__", "close", "crawl", "extract", "map", "search"]
  "python tavily_mcp.TavilyClient()": ["keyword config", "position 0: config", "sync"]
  "python tavily_mcp.TavilyClient.__enter__()": ["keyword self", "position 0: self", "sync"]
  "python tavily_mcp.TavilyClient.__exit__()": ["keyword self", "position 0: self", "sync", "variadic positional"]
  "python tavily_mcp.TavilyClient.close()": ["keyword self", "position 0: self", "sync"]
  "python tavily_mcp.TavilyClient.crawl()": ["keyword self", "keyword url", "position 0: self", "position 1: url", "sync", "variadic keyword"]
  "python tavily_mcp.TavilyClient.extract()": ["keyword self", "keyword urls", "position 0: self", "position 1: urls", "sync", "variadic keyword"]
  "python tavily_mcp.TavilyClient.map()": ["keyword self", "keyword url", "position 0: self", "position 1: url", "sync", "variadic keyword"]
  "python tavily_mcp.TavilyClient.search()": ["keyword query", "keyword self", "position 0: self", "position 1: query", "sync", "variadic keyword"]
  "python tavily_mcp.TavilyConfig": ["auth_header_name", "auth_header_value", "days", "enabled", "from_env", "include_answer", "is a dataclass", "is mutable", "is_local", "max_results", "safe_dict", "search_depth", "timeout_s", "topic", "url"]
  "python tavily_mcp.TavilyConfig()": ["keyword auth_header_name", "keyword auth_header_value", "keyword days", "keyword enabled", "keyword include_answer", "keyword max_results", "keyword search_depth", "keyword timeout_s", "keyword topic", "keyword url", "position 0: enabled", "position 1: url", "position 2: auth_header_name", "position 3: auth_header_value", "position 4: timeout_s", "position 5: max_results", "position 6: search_depth", "position 7: topic", "position 8: days", "position 9: include_answer", "sync"]
  "python tavily_mcp.TavilyConfig.from_env()": ["sync"]
  "python tavily_mcp.TavilyConfig.safe_dict()": ["keyword self", "position 0: self", "sync"]
  "python tavily_mcp.call_tavily_search()": ["keyword query", "position 0: query", "sync", "variadic keyword"]
  "python tavily_mcp.extract_answer()": ["keyword text", "position 0: text", "sync"]
  "python tavily_mcp.parse_items()": ["keyword text", "position 0: text", "sync"]
  "reply to DELETE /api/v1/clients/spare": ["HTTP 204", "no body"]
  "reply to DELETE /api/v1/clients/spare/token": ["HTTP 204", "no body"]
  "reply to DELETE /api/v1/keys/{key}": ["HTTP 204", "no body"]
  "reply to DELETE /api/v1/providers/spare": ["HTTP 204", "no body"]
  "reply to DELETE /api/v1/scenes/spare": ["HTTP 204", "no body"]
  "reply to GET /": ["HTTP 200", "text/plain"]
  "reply to GET / on the monitor port": ["HTTP 200", "text/html"]
  "reply to GET /admin/keys": [".keys: array", ".keys[].account: string", ".keys[].created_at: string", ".keys[].enabled: boolean", ".keys[].free_credits", ".keys[].id: number", ".keys[].label: string", ".keys[].mask: string", ".keys[].monthly_limit", ".keys[].provider: string", ".keys[].rate_limit: string", ".keys[].source: string", ".keys[].state: string", ".keys[]: object", "HTTP 200", "application/json"]
  "reply to GET /admin/login/": ["HTTP 200", "text/html"]
  "reply to GET /api/docs": ["HTTP 200", "text/html"]
  "reply to GET /api/v1/breakers": [".next", ".results: array", ".results[].held: boolean", ".results[].id: number", ".results[].key: number", ".results[].provider: string", ".results[].reason: string", ".results[].standing: string", ".results[].standing_reason: string", ".results[].standing_until", ".results[].state: string", ".results[].until", ".results[]: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/breakers/{breaker}": [".held: boolean", ".id: number", ".key", ".provider: string", ".reason: string", ".standing: string", ".standing_reason: string", ".standing_until", ".state: string", ".until", "HTTP 200", "application/json"]
  "reply to GET /api/v1/clients": [".next", ".results: array", ".results[].allowed_providers: array", ".results[].created_at: string", ".results[].daily_limit", ".results[].defaults: object", ".results[].enabled: boolean", ".results[].expires_at", ".results[].is_admin: boolean", ".results[].monthly_budget", ".results[].monthly_limit", ".results[].name: string", ".results[].old_token_until", ".results[].rate_limit: string", ".results[].run_limit", ".results[].token_hint: string", ".results[].toolset: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/clients/spare": [".allowed_providers: array", ".created_at: string", ".daily_limit", ".defaults: object", ".enabled: boolean", ".expires_at", ".is_admin: boolean", ".monthly_budget", ".monthly_limit", ".name: string", ".old_token_until", ".rate_limit: string", ".run_limit", ".token_hint: string", ".toolset: string", "HTTP 200", "application/json"]
  "reply to GET /api/v1/history": [".next", ".results: array", ".results[].address: string", ".results[].at: string", ".results[].details: array", ".results[].details[].after: string", ".results[].details[].before: string", ".results[].details[].field: string", ".results[].details[]: object", ".results[].event: string", ".results[].id: number", ".results[].kind: string", ".results[].subject: string", ".results[].who: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/keys": [".next", ".results: array", ".results[].account: string", ".results[].created_at: string", ".results[].enabled: boolean", ".results[].free_credits", ".results[].id: number", ".results[].label: string", ".results[].mask: string", ".results[].monthly_limit", ".results[].provider: string", ".results[].rate_limit: string", ".results[].source: string", ".results[].state: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/keys/{key}": [".account: string", ".created_at: string", ".enabled: boolean", ".free_credits", ".id: number", ".label: string", ".mask: string", ".monthly_limit", ".provider: string", ".rate_limit: string", ".source: string", ".state: string", "HTTP 200", "application/json"]
  "reply to GET /api/v1/providers": [".next", ".results: array", ".results[].base_url: string", ".results[].check_failure_threshold: number", ".results[].check_interval: number", ".results[].enabled: boolean", ".results[].free_credits: number", ".results[].has_proxy: boolean", ".results[].kind: string", ".results[].max_results: number", ".results[].merge_weight: number", ".results[].monthly_limit: number", ".results[].name: string", ".results[].options.format: string", ".results[].options.models: array", ".results[].options.models[]: string", ".results[].options.shelf: string", ".results[].options: object", ".results[].price: number", ".results[].priority: number", ".results[].rate_limit: string", ".results[].reset_day: number", ".results[].reset_timezone: string", ".results[].timeout: number", ".results[].weight: number", ".results[]: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/providers/spare": [".base_url: string", ".check_failure_threshold: number", ".check_interval: number", ".enabled: boolean", ".free_credits", ".has_proxy: boolean", ".kind: string", ".max_results: number", ".merge_weight: number", ".monthly_limit", ".name: string", ".options: object", ".price", ".priority: number", ".rate_limit: string", ".reset_day: number", ".reset_timezone: string", ".timeout", ".weight: number", "HTTP 200", "application/json"]
  "reply to GET /api/v1/scenes": [".next", ".results: array", ".results[].include_answer: boolean", ".results[].keywords: string", ".results[].name: string", ".results[].providers: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/scenes/spare": [".include_answer: boolean", ".keywords: string", ".name: string", ".providers: string", "HTTP 200", "application/json"]
  "reply to GET /api/v1/search?query=tides&include_domains=a.example,b.example": [".answer", ".attempts: array", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[]: object", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "HTTP 200", "application/json"]
  "reply to GET /api/v1/searches": [".next", ".results: array", ".results[].address: string", ".results[].attempts: array", ".results[].attempts[].by_model", ".results[].attempts[].cost: number", ".results[].attempts[].credits: number", ".results[].attempts[].detail: string", ".results[].attempts[].key: string", ".results[].attempts[].latency_ms: number", ".results[].attempts[].outcome: string", ".results[].attempts[].provider: string", ".results[].attempts[].role: string", ".results[].attempts[].started_ms: number", ".results[].attempts[]: object", ".results[].cached: boolean", ".results[].called: array", ".results[].called[]: string", ".results[].client: string", ".results[].cost: number", ".results[].created_at: string", ".results[].door: string", ".results[].end_user: string", ".results[].error: string", ".results[].id: string", ".results[].latency_ms: number", ".results[].operation: string", ".results[].options.fallback: boolean", ".results[].options.include_answer: boolean", ".results[].options.include_domains: array", ".results[].options.include_domains[]: string", ".results[].options.limit: number", ".results[].options.max_chars: number", ".results[].options.max_results: number", ".results[].options.mode: string", ".results[].options.providers: array", ".results[].options.providers[]: string", ".results[].options.read_top: number", ".results[].options.scene: string", ".results[].options.url: string", ".results[].options.urls: array", ".results[].options.urls[]: string", ".results[].options: object", ".results[].outcome: string", ".results[].provider: string", ".results[].query: string", ".results[].result_count: number", ".results[].run: string", ".results[].saved: number", ".results[].urls: array", ".results[].urls[]: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/searches/export?format=csv": ["HTTP 200", "column 0: id", "column 10: outcome", "column 11: error", "column 12: provider", "column 13: called", "column 14: cached", "column 15: result_count", "column 16: latency_ms", "column 17: cost", "column 18: saved", "column 19: attempts", "column 1: created_at", "column 20: urls", "column 2: client", "column 3: end_user", "column 4: run", "column 5: address", "column 6: door", "column 7: operation", "column 8: query", "column 9: options", "text/csv"]
  "reply to GET /api/v1/searches/export?format=jsonl": ["HTTP 200", "[].address: string", "[].attempts: array", "[].attempts[].by_model", "[].attempts[].cost: number", "[].attempts[].credits: number", "[].attempts[].detail: string", "[].attempts[].key: string", "[].attempts[].latency_ms: number", "[].attempts[].outcome: string", "[].attempts[].provider: string", "[].attempts[].role: string", "[].attempts[].started_ms: number", "[].attempts[]: object", "[].cached: boolean", "[].called: array", "[].called[]: string", "[].client: string", "[].cost: number", "[].created_at: string", "[].door: string", "[].end_user: string", "[].error: string", "[].id: string", "[].latency_ms: number", "[].operation: string", "[].options.fallback: boolean", "[].options.include_answer: boolean", "[].options.include_domains: array", "[].options.include_domains[]: string", "[].options.limit: number", "[].options.max_chars: number", "[].options.max_results: number", "[].options.mode: string", "[].options.providers: array", "[].options.providers[]: string", "[].options.read_top: number", "[].options.scene: string", "[].options.url: string", "[].options.urls: array", "[].options.urls[]: string", "[].options: object", "[].outcome: string", "[].provider: string", "[].query: string", "[].result_count: number", "[].run: string", "[].saved: number", "[].urls: array", "[].urls[]: string", "[]: object", "application/x-ndjson"]
  "reply to GET /api/v1/searches/{search}": [".address: string", ".attempts: array", ".attempts[].by_model", ".attempts[].cost: number", ".attempts[].credits: number", ".attempts[].detail: string", ".attempts[].key: string", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[].role: string", ".attempts[].started_ms: number", ".attempts[]: object", ".cached: boolean", ".called: array", ".called[]: string", ".client: string", ".cost: number", ".created_at: string", ".door: string", ".end_user: string", ".error: string", ".id: string", ".latency_ms: number", ".operation: string", ".options.limit: number", ".options.url: string", ".options: object", ".outcome: string", ".provider: string", ".query: string", ".result_count: number", ".run: string", ".saved: number", ".urls: array", ".urls[]: string", "HTTP 200", "application/json"]
  "reply to GET /api/v1/settings": [".audit.privacy: string", ".audit.retention_days: number", ".audit: object", ".cache.enabled: boolean", ".cache.max_items: number", ".cache.ttl: number", ".cache: object", ".routing.breaker_enabled: boolean", ".routing.cooldown: number", ".routing.deadline: number", ".routing.failure_threshold: number", ".routing.hedge_enabled: boolean", ".routing.long_deadline: number", ".routing.monthly_budget: number", ".routing.retry_count: number", ".routing: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/stats?span=day": [".buckets: array", ".buckets[].figures.cache_hits: number", ".buckets[].figures.failed: number", ".buckets[].figures.p50: number", ".buckets[].figures.p95: number", ".buckets[].figures.saved: number", ".buckets[].figures.searches: number", ".buckets[].figures.served: number", ".buckets[].figures.spend: number", ".buckets[].figures.success: number", ".buckets[].figures: object", ".buckets[].start: string", ".buckets[]: object", ".by_client.*.cache_hits: number", ".by_client.*.failed: number", ".by_client.*.p50: number", ".by_client.*.p95: number", ".by_client.*.saved: number", ".by_client.*.searches: number", ".by_client.*.served: number", ".by_client.*.spend: number", ".by_client.*.success: number", ".by_client.*: object", ".by_client: object", ".by_provider.*.cache_hits: number", ".by_provider.*.failed: number", ".by_provider.*.p50: number", ".by_provider.*.p95: number", ".by_provider.*.saved: number", ".by_provider.*.searches: number", ".by_provider.*.served: number", ".by_provider.*.spend: number", ".by_provider.*.success: number", ".by_provider.*: object", ".by_provider: object", ".span: string", ".totals.cache_hits: number", ".totals.failed: number", ".totals.p50: number", ".totals.p95: number", ".totals.saved: number", ".totals.searches: number", ".totals.served: number", ".totals.spend: number", ".totals.success: number", ".totals: object", "HTTP 200", "application/json"]
  "reply to GET /api/v1/usage": [".next", ".results: array", ".results[].amount: number", ".results[].period: string", ".results[].scope: string", ".results[].subject: string", ".results[].unit: string", ".results[].updated_at: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to GET /compat/searxng/config": [".categories: array", ".categories[]: string", ".engines: array", ".engines[].categories: array", ".engines[].categories[]: string", ".engines[].enabled: boolean", ".engines[].name: string", ".engines[].shortcut: string", ".engines[]: object", ".instance_name: string", ".version: string", "HTTP 200", "application/json"]
  "reply to GET /compat/searxng/search bad input": [".error: string", "HTTP 400", "application/json"]
  "reply to GET /compat/searxng/search?q=tides&format=json": [".answers: array", ".corrections: array", ".infoboxes: array", ".number_of_results: number", ".query: string", ".results: array", ".results[].category: string", ".results[].content: string", ".results[].engine: string", ".results[].engines: array", ".results[].engines[]: string", ".results[].img_src: string", ".results[].parsed_url: array", ".results[].parsed_url[]: string", ".results[].positions: array", ".results[].positions[]: number", ".results[].publishedDate", ".results[].score: number", ".results[].template: string", ".results[].thumbnail: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".suggestions: array", ".unresponsive_engines: array", "HTTP 200", "application/json"]
  "reply to GET /compat/searxng?q=tides": [".answers: array", ".corrections: array", ".infoboxes: array", ".number_of_results: number", ".query: string", ".results: array", ".results[].category: string", ".results[].content: string", ".results[].engine: string", ".results[].engines: array", ".results[].engines[]: string", ".results[].img_src: string", ".results[].parsed_url: array", ".results[].parsed_url[]: string", ".results[].positions: array", ".results[].positions[]: number", ".results[].publishedDate", ".results[].score: number", ".results[].template: string", ".results[].thumbnail: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".suggestions: array", ".unresponsive_engines: array", "HTTP 200", "application/json"]
  "reply to GET /compat/t/{token}/searxng/search?q=tides": [".answers: array", ".corrections: array", ".infoboxes: array", ".number_of_results: number", ".query: string", ".results: array", ".results[].category: string", ".results[].content: string", ".results[].engine: string", ".results[].engines: array", ".results[].engines[]: string", ".results[].img_src: string", ".results[].parsed_url: array", ".results[].parsed_url[]: string", ".results[].positions: array", ".results[].positions[]: number", ".results[].publishedDate", ".results[].score: number", ".results[].template: string", ".results[].thumbnail: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".suggestions: array", ".unresponsive_engines: array", "HTTP 200", "application/json"]
  "reply to GET /health": [".providerCount: number", ".providers: array", ".providers[].name: string", ".providers[].timeoutMs: number", ".providers[]: object", ".status: string", "HTTP 200", "application/json"]
  "reply to GET /health on the monitor port": [".providerCount: number", ".providers: array", ".providers[].name: string", ".providers[].timeoutMs: number", ".providers[]: object", ".status: string", "HTTP 200", "application/json"]
  "reply to GET /prometheus on the monitor port": ["HTTP 200", "text/plain"]
  "reply to GET /providers": [".providers: array", ".providers[].apiKey: string", ".providers[].baseURL: string", ".providers[].enabled: boolean", ".providers[].format: string", ".providers[].kind: string", ".providers[].model: array", ".providers[].model[]: string", ".providers[].name: string", ".providers[].priority: number", ".providers[].timeoutMs: number", ".providers[]: object", "HTTP 200", "application/json"]
  "reply to GET /ready": [".status: string", "HTTP 200", "application/json"]
  "reply to GET /status": [".cache.hit_rate: number", ".cache.items: number", ".cache.l1_hits: number", ".cache.l2_hits: number", ".cache.misses: number", ".cache: object", ".degraded: array", ".providers: array", ".providers[].active_keys: number", ".providers[].enabled: boolean", ".providers[].keyless: boolean", ".providers[].name: string", ".providers[].usable: boolean", ".providers[]: object", ".status: string", ".streams: number", ".uptime: number", ".version: string", "HTTP 200", "application/json"]
  "reply to GET /status on the monitor port": [".cache.hit_rate: number", ".cache.items: number", ".cache.l1_hits: number", ".cache.l2_hits: number", ".cache.misses: number", ".cache: object", ".degraded: array", ".providers: array", ".providers[].active_keys: number", ".providers[].enabled: boolean", ".providers[].keyless: boolean", ".providers[].name: string", ".providers[].usable: boolean", ".providers[]: object", ".status: string", ".uptime: number", ".version: string", "HTTP 200", "application/json"]
  "reply to PATCH /api/v1/clients/spare": [".allowed_providers: array", ".created_at: string", ".daily_limit: number", ".defaults: object", ".enabled: boolean", ".expires_at", ".is_admin: boolean", ".monthly_budget", ".monthly_limit", ".name: string", ".old_token_until", ".rate_limit: string", ".run_limit", ".token_hint: string", ".toolset: string", "HTTP 200", "application/json"]
  "reply to PATCH /api/v1/keys/{key}": [".account: string", ".created_at: string", ".enabled: boolean", ".free_credits", ".id: number", ".label: string", ".mask: string", ".monthly_limit", ".provider: string", ".rate_limit: string", ".source: string", ".state: string", "HTTP 200", "application/json"]
  "reply to PATCH /api/v1/providers/spare": [".base_url: string", ".check_failure_threshold: number", ".check_interval: number", ".enabled: boolean", ".free_credits", ".has_proxy: boolean", ".kind: string", ".max_results: number", ".merge_weight: number", ".monthly_limit", ".name: string", ".options: object", ".price", ".priority: number", ".rate_limit: string", ".reset_day: number", ".reset_timezone: string", ".timeout", ".weight: number", "HTTP 200", "application/json"]
  "reply to PATCH /api/v1/scenes/spare": [".include_answer: boolean", ".keywords: string", ".name: string", ".providers: string", "HTTP 200", "application/json"]
  "reply to PATCH /api/v1/settings": [".audit.privacy: string", ".audit.retention_days: number", ".audit: object", ".cache.enabled: boolean", ".cache.max_items: number", ".cache.ttl: number", ".cache: object", ".routing.breaker_enabled: boolean", ".routing.cooldown: number", ".routing.deadline: number", ".routing.failure_threshold: number", ".routing.hedge_enabled: boolean", ".routing.long_deadline: number", ".routing.monthly_budget: number", ".routing.retry_count: number", ".routing: object", "HTTP 200", "application/json"]
  "reply to POST /admin/cache/clear": [".status: string", "HTTP 200", "application/json"]
  "reply to POST /api/mcp": [".id: number", ".jsonrpc: string", ".result: object", "HTTP 200", "application/json"]
  "reply to POST /api/v1/breakers/{breaker}/hold": [".held: boolean", ".id: number", ".key", ".provider: string", ".reason: string", ".standing: string", ".standing_reason: string", ".standing_until", ".state: string", ".until", "HTTP 200", "application/json"]
  "reply to POST /api/v1/breakers/{breaker}/reset": [".held: boolean", ".id: number", ".key", ".provider: string", ".reason: string", ".standing: string", ".standing_reason: string", ".standing_until", ".state: string", ".until", "HTTP 200", "application/json"]
  "reply to POST /api/v1/clients": [".allowed_providers: array", ".created_at: string", ".daily_limit", ".defaults: object", ".enabled: boolean", ".expires_at", ".is_admin: boolean", ".monthly_budget", ".monthly_limit", ".name: string", ".old_token_until", ".rate_limit: string", ".run_limit", ".token: string", ".token_hint: string", ".toolset: string", "HTTP 201", "application/json"]
  "reply to POST /api/v1/clients/spare/token": [".allowed_providers: array", ".created_at: string", ".daily_limit: number", ".defaults: object", ".enabled: boolean", ".expires_at", ".is_admin: boolean", ".monthly_budget", ".monthly_limit", ".name: string", ".old_token_until: string", ".rate_limit: string", ".run_limit", ".token: string", ".token_hint: string", ".toolset: string", "HTTP 200", "application/json"]
  "reply to POST /api/v1/crawl": [".attempts: array", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[]: object", ".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".partial: boolean", ".providers: array", ".providers[]: string", ".results: array", ".results[].content: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".truncated: boolean", "HTTP 200", "application/json"]
  "reply to POST /api/v1/extract": [".attempts: array", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[]: object", ".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".partial: boolean", ".providers: array", ".providers[]: string", ".results: array", ".results[].content: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".truncated: boolean", "HTTP 200", "application/json"]
  "reply to POST /api/v1/keys": [".added: array", ".added[].account: string", ".added[].created_at: string", ".added[].enabled: boolean", ".added[].free_credits", ".added[].id: number", ".added[].label: string", ".added[].mask: string", ".added[].monthly_limit", ".added[].provider: string", ".added[].rate_limit: string", ".added[].source: string", ".added[].state: string", ".added[]: object", ".doubled: number", ".doubtful: array", "HTTP 201", "application/json"]
  "reply to POST /api/v1/keys/{key}/check": [".detail: string", ".outcome: string", ".remaining", "HTTP 200", "application/json"]
  "reply to POST /api/v1/map": [".attempts: array", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[]: object", ".failed: array", ".id: string", ".latency_ms: number", ".notes: array", ".partial: boolean", ".providers: array", ".providers[]: string", ".truncated: boolean", ".urls: array", ".urls[]: string", "HTTP 200", "application/json"]
  "reply to POST /api/v1/providers": [".base_url: string", ".check_failure_threshold: number", ".check_interval: number", ".enabled: boolean", ".free_credits", ".has_proxy: boolean", ".kind: string", ".max_results: number", ".merge_weight: number", ".monthly_limit", ".name: string", ".options: object", ".price", ".priority: number", ".rate_limit: string", ".reset_day: number", ".reset_timezone: string", ".timeout", ".weight: number", "HTTP 201", "application/json"]
  "reply to POST /api/v1/scenes": [".include_answer: boolean", ".keywords: string", ".name: string", ".providers: string", "HTTP 201", "application/json"]
  "reply to POST /api/v1/search": [".answer: string", ".attempts: array", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[]: object", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content: string", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "HTTP 200", "application/json"]
  "reply to POST /api/v1/search answer": [".answer: string", ".attempts: array", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[]: object", ".cached: boolean", ".id: string", ".latency_ms: number", ".model: string", ".notes: array", ".notes[]: string", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "HTTP 200", "application/json"]
  "reply to POST /api/v1/search bad input": [".error.code: string", ".error.field: string", ".error.message: string", ".error: object", "HTTP 400", "application/json"]
  "reply to POST /api/v1/search failure": [".error.attempts: array", ".error.attempts[].detail: string", ".error.attempts[].latency_ms: number", ".error.attempts[].outcome: string", ".error.attempts[].provider: string", ".error.attempts[]: object", ".error.code: string", ".error.message: string", ".error: object", "HTTP 502", "application/json"]
  "reply to POST /api/v1/search/": [".answer", ".attempts: array", ".attempts[].latency_ms: number", ".attempts[].outcome: string", ".attempts[].provider: string", ".attempts[]: object", ".cached: boolean", ".id: string", ".latency_ms: number", ".notes: array", ".partial: boolean", ".provider: string", ".providers: array", ".providers[]: string", ".query: string", ".results: array", ".results[].content", ".results[].providers: array", ".results[].providers[]: string", ".results[].published: string", ".results[].score: number", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", ".stale: boolean", ".total_count: number", ".truncated: boolean", "HTTP 200", "application/json"]
  "reply to POST /compat/openwebui/extract": ["HTTP 200", "[].metadata.source: string", "[].metadata.title: string", "[].metadata: object", "[].page_content: string", "[]: object", "application/json"]
  "reply to POST /compat/openwebui/load": ["HTTP 200", "[].metadata.source: string", "[].metadata.title: string", "[].metadata: object", "[].page_content: string", "[]: object", "application/json"]
  "reply to POST /compat/openwebui/loader": ["HTTP 200", "[].metadata.source: string", "[].metadata.title: string", "[].metadata: object", "[].page_content: string", "[]: object", "application/json"]
  "reply to POST /compat/openwebui/search": ["HTTP 200", "[].link: string", "[].snippet: string", "[].title: string", "[]: object", "application/json"]
  "reply to POST /compat/openwebui/search bad input": [".error: string", "HTTP 400", "application/json"]
  "reply to POST /compat/perplexity/search": [".id: string", ".object: string", ".results: array", ".results[].date", ".results[].last_updated", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to POST /compat/perplexity/search bad input": [".error.code: number", ".error.message: string", ".error.type: string", ".error: object", "HTTP 400", "application/json"]
  "reply to POST /compat/perplexity/v1/search": [".id: string", ".object: string", ".results: array", ".results[].date", ".results[].last_updated", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to POST /compat/perplexity/v1/search/a-tool": [".id: string", ".object: string", ".results: array", ".results[].date", ".results[].last_updated", ".results[].snippet: string", ".results[].title: string", ".results[].url: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to POST /compat/tavily/crawl": [".base_url: string", ".request_id: string", ".response_time: number", ".results: array", ".results[].images: array", ".results[].raw_content: string", ".results[].title: string", ".results[].url: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to POST /compat/tavily/extract": [".failed_results: array", ".request_id: string", ".response_time: number", ".results: array", ".results[].images: array", ".results[].raw_content: string", ".results[].title: string", ".results[].url: string", ".results[]: object", "HTTP 200", "application/json"]
  "reply to POST /compat/tavily/map": [".base_url: string", ".request_id: string", ".response_time: number", ".results: array", ".results[]: string", "HTTP 200", "application/json"]
  "reply to POST /compat/tavily/search": [".answer: string", ".follow_up_questions", ".images: array", ".query: string", ".request_id: string", ".response_time: number", ".results: array", ".results[].content: string", ".results[].raw_content", ".results[].score: number", ".results[].title: string", ".results[].url: string", ".results[]: object", ".usage.credits: number", ".usage: object", "HTTP 200", "application/json"]
  "reply to POST /compat/tavily/search bad input": [".detail.error: string", ".detail: object", "HTTP 400", "application/json"]
  "reply to POST /mcp": [".id: number", ".jsonrpc: string", ".result: object", "HTTP 200", "application/json"]
  "reply to POST /search": [".answer: string", ".cached: boolean", ".format: string", ".id: string", ".latencyMs: number", ".model: string", ".notes: array", ".ok: boolean", ".provider: string", ".query: string", ".sources: array", ".sources[]: string", "HTTP 200", "application/json"]
  "reply to POST /search bad input": [".error: string", ".errors: array", ".ok: boolean", "HTTP 400", "application/json"]
  "reply to POST /tools/call": [".content: array", ".content[].text: string", ".content[].type: string", ".content[]: object", "HTTP 200", "application/json"]
  "reply to POST /tools/list": [".tools: array", ".tools[].description: string", ".tools[].inputSchema: object", ".tools[].name: string", ".tools[]: object", "HTTP 200", "application/json"]
  "reply to PUT /admin/provider/brave/disable": [".enabled: boolean", ".provider: string", ".status: string", "HTTP 200", "application/json"]
  "reply to PUT /admin/provider/brave/enable": [".enabled: boolean", ".provider: string", ".status: string", "HTTP 200", "application/json"]
  "tools at /api/mcp": ["crawl", "extract", "map", "search"]
  "tools at /sse": ["crawl", "extract", "map", "web_search"]
outputs:
  "DELETE /api/v1/clients/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name}/token 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name}/token 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name}/token 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name}/token 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name}/token 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name}/token 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/clients/{name}/token 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/keys/{id} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/keys/{id} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/keys/{id} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/keys/{id} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/keys/{id} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/keys/{id} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/keys/{id} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/providers/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/providers/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/providers/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/providers/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/providers/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/providers/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/providers/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/scenes/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/scenes/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/scenes/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/scenes/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/scenes/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/scenes/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "DELETE /api/v1/scenes/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /admin/keys 200 application/json": {"$ref": "#/components/schemas/AllKeys"}
  "GET /admin/keys 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /admin/keys 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /admin/keys 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /admin/keys 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers 200 application/json": {"$ref": "#/components/schemas/PaginatedBreakerList"}
  "GET /api/v1/breakers 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers/{id} 200 application/json": {"$ref": "#/components/schemas/Breaker"}
  "GET /api/v1/breakers/{id} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers/{id} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers/{id} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers/{id} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/breakers/{id} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients 200 application/json": {"$ref": "#/components/schemas/PaginatedClientList"}
  "GET /api/v1/clients 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients/{name} 200 application/json": {"$ref": "#/components/schemas/Client"}
  "GET /api/v1/clients/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/clients/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/history 200 application/json": {"$ref": "#/components/schemas/PaginatedChangeList"}
  "GET /api/v1/history 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/history 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/history 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/history 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys 200 application/json": {"$ref": "#/components/schemas/PaginatedKeyList"}
  "GET /api/v1/keys 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys/{id} 200 application/json": {"$ref": "#/components/schemas/Key"}
  "GET /api/v1/keys/{id} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys/{id} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys/{id} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys/{id} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/keys/{id} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers 200 application/json": {"$ref": "#/components/schemas/PaginatedProviderList"}
  "GET /api/v1/providers 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers/{name} 200 application/json": {"$ref": "#/components/schemas/Provider"}
  "GET /api/v1/providers/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/providers/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes 200 application/json": {"$ref": "#/components/schemas/PaginatedSceneList"}
  "GET /api/v1/scenes 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes/{name} 200 application/json": {"$ref": "#/components/schemas/Scene"}
  "GET /api/v1/scenes/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/scenes/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/search 200 application/json": {"$ref": "#/components/schemas/SearchReply"}
  "GET /api/v1/search 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/search 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/search 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/search 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/search 429 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/search 502 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/search 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/search 504 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches 200 application/json": {"$ref": "#/components/schemas/PaginatedSearchLogList"}
  "GET /api/v1/searches 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/export 200 application/x-ndjson": {"format": "binary", "type": "string"}
  "GET /api/v1/searches/export 200 text/csv": {"format": "binary", "type": "string"}
  "GET /api/v1/searches/export 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/export 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/export 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/export 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/{id} 200 application/json": {"$ref": "#/components/schemas/SearchLog"}
  "GET /api/v1/searches/{id} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/{id} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/{id} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/{id} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/searches/{id} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/settings 200 application/json": {"$ref": "#/components/schemas/Settings"}
  "GET /api/v1/settings 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/settings 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/settings 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/settings 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/stats 200 application/json": {"$ref": "#/components/schemas/Stats"}
  "GET /api/v1/stats 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/stats 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/stats 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/stats 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/usage 200 application/json": {"$ref": "#/components/schemas/PaginatedUsageList"}
  "GET /api/v1/usage 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/usage 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/usage 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /api/v1/usage 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /health 200 application/json": {"$ref": "#/components/schemas/Health"}
  "GET /health 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /health 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /health 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /health 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /providers 200 application/json": {"$ref": "#/components/schemas/Gateways"}
  "GET /providers 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /providers 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /providers 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /providers 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /ready 200 application/json": {"$ref": "#/components/schemas/Ready"}
  "GET /ready 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /ready 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /ready 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /ready 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /ready 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /status 200 application/json": {"$ref": "#/components/schemas/Status"}
  "GET /status 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /status 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /status 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "GET /status 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/clients/{name} 200 application/json": {"$ref": "#/components/schemas/Client"}
  "PATCH /api/v1/clients/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/clients/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/clients/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/clients/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/clients/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/clients/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/clients/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/keys/{id} 200 application/json": {"$ref": "#/components/schemas/Key"}
  "PATCH /api/v1/keys/{id} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/keys/{id} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/keys/{id} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/keys/{id} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/keys/{id} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/keys/{id} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/keys/{id} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/providers/{name} 200 application/json": {"$ref": "#/components/schemas/Provider"}
  "PATCH /api/v1/providers/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/providers/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/providers/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/providers/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/providers/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/providers/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/providers/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/scenes/{name} 200 application/json": {"$ref": "#/components/schemas/Scene"}
  "PATCH /api/v1/scenes/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/scenes/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/scenes/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/scenes/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/scenes/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/scenes/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/scenes/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/settings 200 application/json": {"$ref": "#/components/schemas/Settings"}
  "PATCH /api/v1/settings 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/settings 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/settings 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/settings 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/settings 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PATCH /api/v1/settings 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /admin/cache/clear 200 application/json": {"$ref": "#/components/schemas/Done"}
  "POST /admin/cache/clear 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /admin/cache/clear 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /admin/cache/clear 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /admin/cache/clear 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /admin/cache/clear 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /admin/cache/clear 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/hold 200 application/json": {"$ref": "#/components/schemas/Breaker"}
  "POST /api/v1/breakers/{id}/hold 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/hold 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/hold 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/hold 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/hold 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/hold 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/hold 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/reset 200 application/json": {"$ref": "#/components/schemas/Breaker"}
  "POST /api/v1/breakers/{id}/reset 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/reset 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/reset 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/reset 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/reset 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/reset 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/breakers/{id}/reset 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients 201 application/json": {"$ref": "#/components/schemas/ClientWithToken"}
  "POST /api/v1/clients 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients/{name}/token 200 application/json": {"$ref": "#/components/schemas/ClientWithToken"}
  "POST /api/v1/clients/{name}/token 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients/{name}/token 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients/{name}/token 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients/{name}/token 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients/{name}/token 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients/{name}/token 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/clients/{name}/token 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/crawl 200 application/json": {"$ref": "#/components/schemas/ReadingReply"}
  "POST /api/v1/crawl 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/crawl 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/crawl 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/crawl 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/crawl 429 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/crawl 502 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/crawl 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/crawl 504 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/extract 200 application/json": {"$ref": "#/components/schemas/ReadingReply"}
  "POST /api/v1/extract 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/extract 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/extract 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/extract 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/extract 429 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/extract 502 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/extract 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/extract 504 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys 200 application/json": {"$ref": "#/components/schemas/AddedKeys"}
  "POST /api/v1/keys 201 application/json": {"$ref": "#/components/schemas/AddedKeys"}
  "POST /api/v1/keys 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys/{id}/check 200 application/json": {"$ref": "#/components/schemas/KeyCheck"}
  "POST /api/v1/keys/{id}/check 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys/{id}/check 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys/{id}/check 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys/{id}/check 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys/{id}/check 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys/{id}/check 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/keys/{id}/check 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/map 200 application/json": {"$ref": "#/components/schemas/MapReply"}
  "POST /api/v1/map 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/map 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/map 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/map 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/map 429 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/map 502 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/map 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/map 504 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/providers 201 application/json": {"$ref": "#/components/schemas/Provider"}
  "POST /api/v1/providers 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/providers 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/providers 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/providers 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/providers 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/providers 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/scenes 201 application/json": {"$ref": "#/components/schemas/Scene"}
  "POST /api/v1/scenes 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/scenes 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/scenes 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/scenes 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/scenes 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/scenes 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/search 200 application/json": {"$ref": "#/components/schemas/SearchReply"}
  "POST /api/v1/search 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/search 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/search 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/search 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/search 429 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/search 502 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/search 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /api/v1/search 504 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /search 200 application/json": {"$ref": "#/components/schemas/AnswerReply"}
  "POST /search 400 application/json": {"anyOf": [{"$ref": "#/components/schemas/AnswerFailure"}, {"$ref": "#/components/schemas/Failure"}]}
  "POST /search 401 application/json": {"anyOf": [{"$ref": "#/components/schemas/AnswerFailure"}, {"$ref": "#/components/schemas/Failure"}]}
  "POST /search 403 application/json": {"anyOf": [{"$ref": "#/components/schemas/AnswerFailure"}, {"$ref": "#/components/schemas/Failure"}]}
  "POST /search 413 application/json": {"anyOf": [{"$ref": "#/components/schemas/AnswerFailure"}, {"$ref": "#/components/schemas/Failure"}]}
  "POST /search 429 application/json": {"anyOf": [{"$ref": "#/components/schemas/AnswerFailure"}, {"$ref": "#/components/schemas/Failure"}]}
  "POST /search 502 application/json": {"anyOf": [{"$ref": "#/components/schemas/AnswerFailure"}, {"$ref": "#/components/schemas/Failure"}]}
  "POST /search 503 application/json": {"anyOf": [{"$ref": "#/components/schemas/AnswerFailure"}, {"$ref": "#/components/schemas/Failure"}]}
  "POST /search 504 application/json": {"anyOf": [{"$ref": "#/components/schemas/AnswerFailure"}, {"$ref": "#/components/schemas/Failure"}]}
  "POST /tools/call 200 application/json": {"$ref": "#/components/schemas/ToolReply"}
  "POST /tools/call 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/call 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/call 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/call 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/call 429 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/call 502 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/call 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/call 504 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/list 200 application/json": {"$ref": "#/components/schemas/ToolList"}
  "POST /tools/list 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/list 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/list 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "POST /tools/list 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/disable 200 application/json": {"$ref": "#/components/schemas/Switched"}
  "PUT /admin/provider/{name}/disable 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/disable 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/disable 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/disable 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/disable 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/disable 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/disable 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/enable 200 application/json": {"$ref": "#/components/schemas/Switched"}
  "PUT /admin/provider/{name}/enable 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/enable 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/enable 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/enable 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/enable 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/enable 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /admin/provider/{name}/enable 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/clients/{name} 200 application/json": {"$ref": "#/components/schemas/Client"}
  "PUT /api/v1/clients/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/clients/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/clients/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/clients/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/clients/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/clients/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/clients/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/keys/{id} 200 application/json": {"$ref": "#/components/schemas/Key"}
  "PUT /api/v1/keys/{id} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/keys/{id} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/keys/{id} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/keys/{id} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/keys/{id} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/keys/{id} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/keys/{id} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/providers/{name} 200 application/json": {"$ref": "#/components/schemas/Provider"}
  "PUT /api/v1/providers/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/providers/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/providers/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/providers/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/providers/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/providers/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/providers/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/scenes/{name} 200 application/json": {"$ref": "#/components/schemas/Scene"}
  "PUT /api/v1/scenes/{name} 400 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/scenes/{name} 401 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/scenes/{name} 403 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/scenes/{name} 404 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/scenes/{name} 409 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/scenes/{name} 413 application/json": {"$ref": "#/components/schemas/Failure"}
  "PUT /api/v1/scenes/{name} 503 application/json": {"$ref": "#/components/schemas/Failure"}
  "toolset answer: web_search": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset default: crawl": {"properties": {"failed": {"items": {"properties": {"error": {"type": "string"}, "url": {"type": "string"}}, "required": ["url", "error"], "type": "object"}, "type": "array"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "results": {"items": {"properties": {"content": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["url", "title", "content"], "type": "object"}, "type": "array"}, "truncated": {"type": "boolean"}}, "required": ["results", "failed", "partial", "truncated", "notes"], "type": "object"}
  "toolset default: extract": {"properties": {"failed": {"items": {"properties": {"error": {"type": "string"}, "url": {"type": "string"}}, "required": ["url", "error"], "type": "object"}, "type": "array"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "results": {"items": {"properties": {"content": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["url", "title", "content"], "type": "object"}, "type": "array"}, "truncated": {"type": "boolean"}}, "required": ["results", "failed", "partial", "truncated", "notes"], "type": "object"}
  "toolset default: map": {"properties": {"failed": {"items": {"properties": {"error": {"type": "string"}, "url": {"type": "string"}}, "required": ["url", "error"], "type": "object"}, "type": "array"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "truncated": {"type": "boolean"}, "urls": {"items": {"type": "string"}, "type": "array"}}, "required": ["urls", "failed", "partial", "truncated", "notes"], "type": "object"}
  "toolset default: web_search": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset minimal: web_search": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset smart: search_bing": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset smart: search_brave": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset smart: search_duckduckgo": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset smart: search_exa": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset smart: search_firecrawl": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset smart: search_free": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset smart: search_tavily": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
  "toolset smart: smart_search": {"properties": {"answer": {"type": ["string", "null"]}, "cached": {"type": "boolean"}, "id": {"type": "string"}, "latency_ms": {"type": "integer"}, "notes": {"items": {"type": "string"}, "type": "array"}, "partial": {"type": "boolean"}, "provider": {"type": "string"}, "providers": {"items": {"type": "string"}, "type": "array"}, "query": {"type": "string"}, "results": {"items": {"properties": {"content": {"type": ["string", "null"]}, "providers": {"items": {"type": "string"}, "type": "array"}, "published": {"type": ["string", "null"]}, "score": {"type": "number"}, "snippet": {"type": "string"}, "title": {"type": "string"}, "url": {"type": "string"}}, "required": ["title", "url", "snippet", "published", "score", "providers", "content"], "type": "object"}, "type": "array"}, "stale": {"type": "boolean"}, "total_count": {"type": "integer"}, "truncated": {"type": "boolean"}}, "required": ["id", "query", "provider", "providers", "total_count", "results", "answer", "cached", "stale", "partial", "truncated", "notes", "latency_ms"], "type": "object"}
requires:
  "command backup": ["<folder>"]
  "command connect": ["<client>"]
  "command demo": []
  "command doctor": []
  "command erase": []
  "command key": ["<action>"]
  "command loaddata": ["<args>"]
  "command password": []
  "command rotate_keys": []
  "command scheduler": ["<part>"]
  "command search": ["<query>"]
  "command serve": []
  "command stdio": []
  "command token": ["<name>"]
  "python bowen.plugin.Adapter()": []
  "python bowen.plugin.Adapter.build()": ["endpoint", "query", "self"]
  "python bowen.plugin.Adapter.build_check()": ["endpoint", "self"]
  "python bowen.plugin.Adapter.check()": ["endpoint", "self", "send"]
  "python bowen.plugin.Adapter.check_options()": ["options", "self"]
  "python bowen.plugin.Adapter.classify()": ["reply", "self"]
  "python bowen.plugin.Adapter.credits()": ["query", "self"]
  "python bowen.plugin.Adapter.fetch()": ["call", "self", "send"]
  "python bowen.plugin.Adapter.obstacles()": ["query", "self"]
  "python bowen.plugin.Adapter.parse()": ["query", "reply", "self"]
  "python bowen.plugin.Adapter.parse_check()": ["reply", "self"]
  "python bowen.plugin.Adapter.read()": ["endpoint", "reading", "self", "send"]
  "python bowen.plugin.Adapter.reading_credits()": ["reading", "self"]
  "python bowen.plugin.Adapter.refine()": ["complaint", "error", "reply", "self"]
  "python bowen.plugin.Adapter.require_options()": ["endpoint", "self"]
  "python bowen.plugin.Adapter.room()": ["query", "self"]
  "python bowen.plugin.Adapter.search()": ["endpoint", "query", "self", "send"]
  "python bowen.plugin.Adapter.turns()": ["options", "self"]
  "python bowen.plugin.Adapter.understand()": ["parse", "reply", "self"]
  "python bowen.plugin.Balance()": []
  "python bowen.plugin.Call()": ["method", "url"]
  "python bowen.plugin.Complaint()": ["status"]
  "python bowen.plugin.Endpoint()": ["base_url"]
  "python bowen.plugin.Found()": ["hits"]
  "python bowen.plugin.Hit()": ["title", "url"]
  "python bowen.plugin.ProviderError()": ["message", "outcome"]
  "python bowen.plugin.Query()": ["text", "today"]
  "python bowen.plugin.Query.filters()": ["self"]
  "python bowen.plugin.Reply()": ["status"]
  "python bowen.plugin.Reply.json()": ["self"]
  "python bowen.plugin.published()": ["today", "value"]
  "python bowen.plugin.read_hits()": ["read", "rows"]
  "python bowen.tavily_mcp.TavilyClient()": []
  "python bowen.tavily_mcp.TavilyClient.__enter__()": ["self"]
  "python bowen.tavily_mcp.TavilyClient.__exit__()": ["self"]
  "python bowen.tavily_mcp.TavilyClient.close()": ["self"]
  "python bowen.tavily_mcp.TavilyClient.crawl()": ["self", "url"]
  "python bowen.tavily_mcp.TavilyClient.extract()": ["self", "urls"]
  "python bowen.tavily_mcp.TavilyClient.map()": ["self", "url"]
  "python bowen.tavily_mcp.TavilyClient.search()": ["query", "self"]
  "python bowen.tavily_mcp.TavilyConfig()": []
  "python bowen.tavily_mcp.TavilyConfig.from_env()": []
  "python bowen.tavily_mcp.TavilyConfig.safe_dict()": ["self"]
  "python bowen.tavily_mcp.call_tavily_search()": ["query"]
  "python bowen.tavily_mcp.extract_answer()": ["text"]
  "python bowen.tavily_mcp.parse_items()": ["text"]
  "python tavily_mcp.TavilyClient()": []
  "python tavily_mcp.TavilyClient.__enter__()": ["self"]
  "python tavily_mcp.TavilyClient.__exit__()": ["self"]
  "python tavily_mcp.TavilyClient.close()": ["self"]
  "python tavily_mcp.TavilyClient.crawl()": ["self", "url"]
  "python tavily_mcp.TavilyClient.extract()": ["self", "urls"]
  "python tavily_mcp.TavilyClient.map()": ["self", "url"]
  "python tavily_mcp.TavilyClient.search()": ["query", "self"]
  "python tavily_mcp.TavilyConfig()": []
  "python tavily_mcp.TavilyConfig.from_env()": []
  "python tavily_mcp.TavilyConfig.safe_dict()": ["self"]
  "python tavily_mcp.call_tavily_search()": ["query"]
  "python tavily_mcp.extract_answer()": ["text"]
  "python tavily_mcp.parse_items()": ["text"]
