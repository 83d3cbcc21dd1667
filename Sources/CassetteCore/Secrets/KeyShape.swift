/// How the keys of one vendor look: a prefix, and a number of letters, digits, `_` and `-` after it.
struct KeyShape {
    let prefix: Bytes
    let name: String
    /// The number of characters after the prefix.
    let length: ClosedRange<Int>
    /// The further characters that a key may hold.
    let signs: Bytes

    private static func shapes(_ name: String, _ prefixes: [Bytes], _ length: ClosedRange<Int>, signs: Bytes = "")
        -> [KeyShape]
    {
        prefixes.map { KeyShape(prefix: $0, name: name, length: length, signs: signs) }
    }

    static let all: [KeyShape] = Array(
        [
            shapes("API_KEY", ["sk-"], 20...300),
            shapes("AGE_KEY", ["AGE-SECRET-KEY-1"], 58...58),
            shapes("ARTIFACTORY_KEY", ["AKCp", "cmVmdGtuOjAx"], 50...80),
            shapes("ATLASSIAN_TOKEN", ["ATATT3", "ATCTT3"], 100...300, signs: "="),
            shapes("AWS_ACCESS_KEY_ID", ["AKIA", "ASIA", "ABIA", "ACCA"], 16...16),
            shapes("BEDROCK_KEY", ["ABSK"], 100...300, signs: "+/="),
            shapes("DATABRICKS_TOKEN", ["dapi"], 32...34),
            shapes("DIGITALOCEAN_TOKEN", ["dop_v1_", "doo_v1_", "dor_v1_"], 64...64),
            shapes("DOCKER_TOKEN", ["dckr_pat_"], 20...60),
            shapes("DOPPLER_TOKEN", ["dp.pt.", "dp.st."], 40...100, signs: "."),
            shapes("EASYPOST_KEY", ["EZAK", "EZTK"], 54...54),
            shapes("FACEBOOK_TOKEN", ["EAAB", "EAAC", "EAAG", "EAAM"], 100...400),
            shapes("GITHUB_TOKEN", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20...300),
            shapes("GITLAB_TOKEN", ["glpat-", "gldt-", "glrt-", "glptt-", "gloas-", "glcbt-", "glagent-"], 20...300),
            shapes("GOOGLE_API_KEY", ["AIza"], 35...35),
            shapes("GOOGLE_CLIENT_SECRET", ["GOCSPX-"], 28...28),
            shapes("GOOGLE_TOKEN", ["ya29."], 20...4000, signs: "."),
            shapes("GRAFANA_TOKEN", ["glsa_", "glc_"], 32...400, signs: "+/="),
            shapes("GROQ_KEY", ["gsk_"], 48...60),
            shapes("HEROKU_KEY", ["HRKU-"], 36...80),
            shapes("HF_TOKEN", ["hf_", "api_org_"], 34...34),
            shapes("LINEAR_KEY", ["lin_api_"], 40...40),
            shapes("NEW_RELIC_KEY", ["NRAK-", "NRII-"], 27...32),
            shapes("NOTION_TOKEN", ["ntn_"], 46...46),
            shapes("NPM_TOKEN", ["npm_"], 36...36),
            shapes("ONEPASSWORD_TOKEN", ["ops_eyJ"], 100...4000, signs: "+/="),
            shapes("PERPLEXITY_KEY", ["pplx-"], 48...48),
            shapes("PLANETSCALE_TOKEN", ["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], 32...64),
            shapes("POSTMAN_KEY", ["PMAK-"], 59...59),
            shapes("PULUMI_TOKEN", ["pul-"], 40...40),
            shapes("PYPI_TOKEN", ["pypi-AgE"], 50...1000),
            shapes("REPLICATE_TOKEN", ["r8_"], 37...37),
            shapes("RUBYGEMS_KEY", ["rubygems_"], 48...48),
            shapes("SENDGRID_KEY", ["SG."], 60...80, signs: "."),
            shapes("SENDINBLUE_KEY", ["xkeysib-"], 81...81),
            shapes("SENTRY_TOKEN", ["sntrys_", "sntryu_"], 60...400, signs: "+/="),
            shapes("SHOPIFY_TOKEN", ["shpat_", "shpca_", "shppa_", "shpss_"], 32...32),
            shapes("SLACK_TOKEN", ["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], 10...300),
            shapes("SQUARE_TOKEN", ["sq0atp-", "sq0csp-"], 22...60),
            shapes("STRIPE_KEY", ["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 10...300),
            shapes("SUPABASE_KEY", ["sbp_", "sb_secret_"], 30...60),
            shapes("TWILIO_KEY", ["SK"], 32...32),
            shapes("VAULT_TOKEN", ["hvs.", "hvb."], 24...300),
            shapes("XAI_KEY", ["xai-"], 80...80),
        ].joined())
}
