import CassetteCore
import CassetteDrift
import CassetteEngine

/// A run in which every request gets a 404 has most likely gone to the wrong place. One in which every request gets the
/// same page has met an outage, such as maintenance. Neither says anything about the API.
extension Refresher {
    /// One answer, without the ids and times that a page may show.
    private struct Page: Hashable {
        let origin: String
        let status: Int
        let body: Bytes
    }

    private typealias Exchange = (index: Int, recorded: Interaction, live: Interaction)

    /// Whether only other cassettes can show that its answers are the API's own.
    package var mayHaveMetOutage: Bool { foundNothing || !uniformPages.isEmpty }

    /// The origins that have answered.
    package var liveOrigins: Set<String> { Set(exchanges.map(\.live.request.url.origin)) }

    /// Makes the answers of an outage unverified. Call it before `finish`.
    /// - Parameter workingOrigins: The origins that have given ordinary answers to the run's other cassettes. It is nil
    ///   if there are no such cassettes.
    package static func distrustOutages(among refreshers: [Refresher], workingOrigins: Set<String>? = nil) {
        guard refreshers.first?.options.acceptsErrors == false else { return }
        if workingOrigins == nil { distrustIfNothingWasFound(by: refreshers) }
        var working = workingOrigins ?? []
        var met: [Page: [(refresher: Refresher, exchange: Exchange)]] = [:]
        for refresher in refreshers {
            let pages = refresher.uniformPages
            working.formUnion(refresher.liveOrigins.subtracting(pages.keys.map(\.origin)))
            for (page, exchanges) in pages { met[page, default: []] += exchanges.map { (refresher, $0) } }
        }
        for (page, victims) in met where !working.contains(page.origin) {
            let recordings = victims.map(\.exchange.recorded)
            let hasSeveralRoutes = Set(recordings.map { $0.route.general(.ids) }).count > 1
            // Requests that were answered alike while recording may well have changed alike.
            let hadOwnAnswers = Set(recordings.map { $0.response?.body.bytes }).count > 1
            let isWebPage = victims.allSatisfy { $0.exchange.live.response?.headers.mediaType == "text/html" }
            let isOutage = hasSeveralRoutes ? hadOwnAnswers || isWebPage : differInRequestAndAnswer(recordings)
            guard isOutage else { continue }
            for (refresher, exchange) in victims {
                refresher.distrust(exchange.index, because: .outage(status: page.status))
            }
        }
    }

    /// Polls of one job may all get its last answer, and records that differ only in ids and times make one page.
    private static func differInRequestAndAnswer(_ recordings: [Interaction]) -> Bool {
        let requests = Set(recordings.map { [$0.request.url.text, $0.request.body.bytes] })
        return requests.count > 1 && Set(recordings.map(page(of:))).count > 1
    }

    /// The only request of a run is taken at its word, unless it went to a target that the user named.
    private static func distrustIfNothingWasFound(by refreshers: [Refresher]) {
        let requestCount = refreshers.reduce(0) { count, refresher in
            count + refresher.state.withLock { $0.attempts.count }
        }
        guard let options = refreshers.first?.options, refreshers.allSatisfy(\.foundNothing),
            refreshers.flatMap(\.exchanges).contains(where: { $0.recorded.response?.status != 404 }),
            requestCount > 1 || options.target != nil
        else { return }
        for refresher in refreshers {
            for exchange in refresher.exchanges where !refresher.followsOwnWrite(exchange.index) {
                refresher.distrust(exchange.index, because: .nothingFound(hasTarget: options.target != nil))
            }
        }
    }

    /// Whether it asks for what an unsent write made, which explains a 404 better.
    private func followsOwnWrite(_ index: Int) -> Bool {
        guard let write = writes.latestWrite(behind: index) else { return false }
        guard case .failure(let cause)? = state.withLock({ $0.attempts[write]?.outcome }) else { return false }
        return cause.isSkip
    }

    private func distrust(_ index: Int, because reason: RefreshReason) {
        state.withLock { $0.attempts[index] = VerificationAttempt(.failure(.unverified(reason))) }
    }

    private var foundNothing: Bool { exchanges.allSatisfy { $0.live.response?.status == 404 } }

    /// For each origin that gave one answer to all requests, and broke any of them with it, that answer.
    private var uniformPages: [Page: [Exchange]] {
        var pages: [Page: [Exchange]] = [:]
        for exchanges in Dictionary(grouping: exchanges, by: \.live.request.url.origin).values {
            guard exchanges[0].live.response?.body != exchanges[0].recorded.response?.body else { continue }
            let page = Self.page(of: exchanges[0].live)
            // A 404 has a rule of its own, and a 410 says that the API is gone for good.
            guard page.status != 404, page.status != 410 else { continue }
            let isUniform = exchanges.allSatisfy { exchange in
                Self.page(of: exchange.live) == page && exchange.live.response?.body != exchange.recorded.response?.body
            }
            guard isUniform else { continue }
            let breaksAny = exchanges.contains { exchange in
                Comparison(old: exchange.recorded, new: exchange.live, rules: rules).differences.severity == .breaking
            }
            if breaksAny { pages[page] = exchanges }
        }
        return pages
    }

    private static func page(of live: Interaction) -> Page {
        let body = GeneratedPart.masking(live.response?.body.bytes ?? "")
        return Page(origin: live.request.url.origin, status: live.response?.status ?? 0, body: body)
    }

    private var exchanges: [Exchange] {
        state.withLock { $0.attempts }.compactMap { index, attempt in
            guard let live = attempt.live else { return nil }
            return (index, file.cassette.interactions[index], live)
        }
    }
}
