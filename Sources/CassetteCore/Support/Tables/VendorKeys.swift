/// The forms by which a vendor's secrets are known in any field. All of them accuse.
enum VendorKeys {
    /// How the keys of one vendor look: a prefix, and a number of letters, digits, `_` and `-` after it.
    struct Shape {
        let prefix: Bytes
        let name: String
        /// The number of characters after the prefix.
        let length: ClosedRange<Int>
        /// The further characters that a key may hold.
        let signs: Bytes
        let tail: Tail
    }

    /// What must follow a prefix that ordinary text has too.
    enum Tail {
        case any, hexadecimal
        /// Anything but small words with hyphens between them, as in `sk-hynix-quarterly-results-2024`.
        case noSlug
    }

    static let shapes: [Shape] = Array(
        [
            keys("API_KEY", ["sk-"], 20...300, tail: .noSlug),
            keys("AGE_KEY", ["AGE-SECRET-KEY-1"], 58...58),
            keys("ARTIFACTORY_KEY", ["AKCp", "cmVmdGtuOjAx"], 50...80),
            keys("ATLASSIAN_TOKEN", ["ATATT3", "ATCTT3"], 100...300, signs: "="),
            keys("AWS_ACCESS_KEY_ID", ["AKIA", "ASIA", "ABIA", "ACCA"], 16...16),
            keys("BEDROCK_KEY", ["ABSK"], 100...300, signs: "+/="),
            keys("DATABRICKS_TOKEN", ["dapi"], 32...34),
            keys("DIGITALOCEAN_TOKEN", ["dop_v1_", "doo_v1_", "dor_v1_"], 64...64),
            keys("DOCKER_TOKEN", ["dckr_pat_"], 20...60),
            keys("DOPPLER_TOKEN", ["dp.pt.", "dp.st."], 40...100, signs: "."),
            keys("EASYPOST_KEY", ["EZAK", "EZTK"], 54...54),
            keys("FACEBOOK_TOKEN", ["EAAB", "EAAC", "EAAG", "EAAM"], 100...400),
            keys("GITHUB_TOKEN", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20...300),
            keys("GITLAB_TOKEN", ["glpat-", "gldt-", "glrt-", "glptt-", "gloas-", "glcbt-", "glagent-"], 20...300),
            keys("GOOGLE_API_KEY", ["AIza"], 35...35),
            keys("GOOGLE_CLIENT_SECRET", ["GOCSPX-"], 28...28),
            keys("GOOGLE_TOKEN", ["ya29."], 20...4000, signs: "."),
            keys("GRAFANA_TOKEN", ["glsa_", "glc_"], 32...400, signs: "+/="),
            keys("GROQ_KEY", ["gsk_"], 48...60),
            keys("HEROKU_KEY", ["HRKU-"], 36...80),
            keys("HF_TOKEN", ["hf_", "api_org_"], 34...34),
            keys("LINEAR_KEY", ["lin_api_"], 40...40),
            keys("NEW_RELIC_KEY", ["NRAK-", "NRII-"], 27...32),
            keys("NOTION_TOKEN", ["ntn_"], 46...46),
            keys("NPM_TOKEN", ["npm_"], 36...36),
            keys("ONEPASSWORD_TOKEN", ["ops_eyJ"], 100...4000, signs: "+/="),
            keys("PERPLEXITY_KEY", ["pplx-"], 48...48),
            keys("PLANETSCALE_TOKEN", ["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], 32...64),
            keys("POSTMAN_KEY", ["PMAK-"], 59...59),
            keys("PULUMI_TOKEN", ["pul-"], 40...40),
            keys("PYPI_TOKEN", ["pypi-AgE"], 50...1000),
            keys("REPLICATE_TOKEN", ["r8_"], 37...37),
            keys("RUBYGEMS_KEY", ["rubygems_"], 48...48),
            keys("SENDGRID_KEY", ["SG."], 60...80, signs: "."),
            keys("SENDINBLUE_KEY", ["xkeysib-"], 81...81),
            keys("SENTRY_TOKEN", ["sntrys_", "sntryu_"], 60...400, signs: "+/="),
            keys("SHOPIFY_TOKEN", ["shpat_", "shpca_", "shppa_", "shpss_"], 32...32),
            keys("SLACK_TOKEN", ["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], 10...300),
            keys("SQUARE_TOKEN", ["sq0atp-", "sq0csp-"], 22...60),
            keys("STRIPE_KEY", ["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 10...300),
            keys("SUPABASE_KEY", ["sbp_", "sb_secret_"], 30...60),
            keys("TWILIO_KEY", ["SK"], 32...32, tail: .hexadecimal),
            keys("VAULT_TOKEN", ["hvs.", "hvb."], 24...300),
            keys("XAI_KEY", ["xai-"], 80...80),
        ].joined())

    /// The paths whose secret is a segment: how the path goes on, and how many ids stand between that and the secret.
    static let webhooks: [(marker: Bytes, idCount: Int, name: String)] = [
        ("/services/", 2, "SLACK_WEBHOOK"), ("/workflows/", 3, "SLACK_WEBHOOK"), ("/triggers/", 2, "SLACK_WEBHOOK"),
        ("/webhooks/", 1, "DISCORD_WEBHOOK"), ("/IncomingWebhook/", 0, "TEAMS_WEBHOOK"),
        ("/with/key/", 0, "IFTTT_WEBHOOK"),
        ("/bot/v2/hook/", 0, "LARK_WEBHOOK"),
    ]

    private static func keys(
        _ name: String, _ prefixes: [Bytes], _ length: ClosedRange<Int>, signs: Bytes = "", tail: Tail = .any
    ) -> [Shape] {
        prefixes.map { Shape(prefix: $0, name: name, length: length, signs: signs, tail: tail) }
    }
}
