/// The words by which a refresh tells the state of the API's data from a change of the API.
package enum RefreshWords {
    /// The last words of the fields that say how far a job is.
    package static let stageNames: WordList = .excusing(["status", "state", "phase"])

    /// The last words of the fields that are `false` until a job has ended.
    package static let endFlags: WordList = .excusing(["done", "ready", "finished", "complete", "completed"])

    /// The stages of a job that has not ended. They are asked only about a stage that the recording does not show.
    package static let unfinishedStages: WordList = .excusing([
        "pending", "queued", "enqueued", "scheduled", "submitted", "accepted", "waiting", "starting", "started",
        "running", "processing", "in progress", "creating", "provisioning", "initializing", "building", "indexing",
    ])

    /// How an API says that what a write would make is there already.
    package static let duplicatePhrases: WordList = .excusing([
        "already exist", "already exists", "already taken", "already been taken", "already in use",
        "already registered",
    ])

    /// The single words that say the same.
    package static let duplicateWords: WordList = .excusing(["duplicate", "unique"])

    /// The last words of the fields that hold the code of an error.
    package static let errorCodeNames: WordList = .excusing(["code", "type", "reason", "error"])

    /// AWS's names for an idempotency key. Other APIs hand out a token under them, so replay does not take them for one.
    package static let clientTokens: WordList = .excusing(["client token", "client request token"])

    /// The secrets that hold for one use, so that no user has a value to give.
    package static let singleUseSecrets: WordList = .excusing([
        "code", "code verifier", "authorization code", "otp", "totp", "client assertion", "captcha", "signature",
    ])
}
