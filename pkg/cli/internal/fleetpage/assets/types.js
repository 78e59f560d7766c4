// What the command sends; stream.go and the file of each kind are the other side. Times are RFC 3339, and sizes are bytes.

/** @typedef {"good" | "neutral" | "busy" | "warning" | "critical"} Tone */
/** @typedef {{text: string, command?: string}} NextStep */
/** @typedef {{tone: Tone, reason: string, message: string, since: ?string, next: NextStep}} Concern */
/** @typedef {{type: string, status: string, reason: string, message: string, lastTransitionTime: ?string, tone: Tone}} Condition */
/** @typedef {{type: string, time: string, version?: string, superseded?: boolean}} Step */

/**
 * @typedef {object} Tenant
 * @property {string} namespace
 * @property {string} name
 * @property {Record<string, string>} [labels]
 * @property {?string} created
 * @property {string} phase Empty until the operator has reported. Degraded also says whether the tenant serves.
 * @property {boolean} [paused]
 * @property {string} [activity] What is under way, or why the control plane is stopped.
 * @property {string} version What runs, or empty.
 * @property {string} target What the spec asks for.
 * @property {string} endpoint
 * @property {number} pods
 * @property {number} readyPods
 * @property {{total: number, ready: number, versions?: string[]}} [nodes] Absent while they cannot be observed.
 * @property {string} store
 * @property {number} [used]
 * @property {number} [quota]
 * @property {string} [template]
 * @property {string} [pool]
 * @property {boolean} [unclaimed]
 * @property {string} [asleep] When it went to sleep.
 * @property {string} [backup]
 * @property {string} [expires] When its ttl ends.
 * @property {string} [certificatesEnd]
 * @property {Concern[]} [concerns] The cause of a bad phase first, and then the worst.
 * @property {Condition[]} [conditions]
 * @property {Step[]} [history] The newest first.
 */

/** @typedef {{name: string, tenants: number, size?: number, inUse?: number, limit?: number, kept?: number, concerns?: Concern[]}} Store */
/** @typedef {{namespace: string, name: string, cause: string, since: ?string, erased?: string, size?: number}} Deleted */

/**
 * @typedef {object} Pool
 * @property {string} namespace
 * @property {string} name
 * @property {string} template
 * @property {number} size
 * @property {number} ready
 * @property {number} claimed
 * @property {number} waiting
 * @property {string} [short] Why too few tenants are ready, or claims wait.
 * @property {Concern[]} [concerns]
 */

/** @typedef {{namespace: string, name: string, wave: string, state: string, reason?: string, message?: string, started?: string, next?: NextStep}} Member */

/**
 * @typedef {object} Rollout
 * @property {string} name
 * @property {?string} created
 * @property {string} phase
 * @property {string} message
 * @property {string} version Empty for one that only refreshes components, or carries a template.
 * @property {string} [template]
 * @property {string} wave
 * @property {Record<"total" | "pending" | "updating" | "soaking" | "done" | "failed" | "skipped", number>} [counts]
 * @property {Member[]} [holders] The tenants that it waits for, those in trouble first.
 * @property {Member[]} [tenants]
 * @property {Concern[]} [concerns]
 */

/** @typedef {{server?: string, namespace?: string, selector?: string, flags?: string, viewer?: string}} Scope */
/** @typedef {"live" | "lost" | "unavailable"} State */
/** @typedef {{state: State, message?: string, put?: Record<string, any>, gone?: string[]}} Delta */

/**
 * @typedef {object} Frame
 * @property {Scope} [scope]
 * @property {Partial<Record<"tenants" | "pools" | "deleted" | "stores" | "rollouts", Delta>>} [sections]
 * @property {{message: string, since: string}} [lost]
 * @property {{status: number, message: string}} [refusal]
 */

/**
 * @template T
 * @typedef {{state: State, message: string, items: Map<string, T>}} Section
 */

/**
 * @typedef {object} Fleet
 * @property {Scope} [scope] Absent until the first frame.
 * @property {Section<Tenant>} tenants By namespace/name.
 * @property {Section<Pool>} pools
 * @property {Section<Deleted>} deleted
 * @property {Section<Store>} stores
 * @property {Section<Rollout>} rollouts
 * @property {string} lost Why the page is out of date, or empty.
 * @property {number} current When it was last known to be up to date, in milliseconds, or 0.
 * @property {string} [signIn] Set while the server wants a token, to what was wrong with the last one.
 */

export {};
