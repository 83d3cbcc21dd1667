import CassetteCore
import CassetteDrift

extension HTMLReport {
    static var style: String {
        let filters = Report.Level.allCases.map { "body:has(#\($0.name):not(:checked)) article.\($0.name)" }
        let shownSections = Report.Level.allCases.map {
            "body:has(#\($0.name):checked) section:has(article.\($0.name))"
        }
        return """
            :root {
              color-scheme: light dark;
              --page: #f6f7f9; --card: #fff; --text: #1c2128; --soft: #57606a; --line: #d8dde3;
              --red: #c21f32; --amber: #8a5a00; --green: #17753a; --blue: #0a5fc2; --purple: #7440c9;
              --del: #ffebe9; --del-mark: #ffc1bc; --ins: #e2fbe8; --ins-mark: #a6ecb8;
            }
            @media (prefers-color-scheme: dark) {
              :root {
                --page: #0e1116; --card: #171b22; --text: #e4e9ef; --soft: #9aa4b0; --line: #313842;
                --red: #ff8079; --amber: #e3b341; --green: #5fd576; --blue: #74b6ff; --purple: #c9a2ff;
                --del: #3a1d21; --del-mark: #78302f; --ins: #15301f; --ins-mark: #205c31;
              }
            }
            body { max-width: 76rem; margin: 0 auto; padding: 1rem 1.5rem 3rem; background: var(--page);
              color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
            h1 { margin: .5rem 0 0; font-size: 1.5rem; }
            h2 { margin: 1.5rem 0 .5rem; font-size: 1.05rem; }
            h3, code, .row { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
            h3, code { font-weight: 600; }
            small { margin-left: .4rem; color: var(--soft); font-size: .9rem; font-weight: 400; }
            header p { margin: .2rem 0 .8rem; }
            form { display: flex; flex-wrap: wrap; gap: .5rem; }
            label { padding: .2rem .8rem .2rem .5rem; border: 1px solid var(--line); border-radius: 1rem;
              background: var(--card); color: var(--tone); accent-color: var(--tone); cursor: pointer; }
            .breaking, .error { --tone: var(--red); }
            .warning, .unverified { --tone: var(--amber); }
            .rules { --tone: var(--purple); }
            .additive { --tone: var(--green); }
            .values { --tone: var(--blue); }
            .skipped { --tone: var(--soft); }
            article { margin: .5rem 0; border: 1px solid var(--line); border-left: 4px solid var(--tone);
              border-radius: 6px; background: var(--card); overflow: hidden; }
            h3, ul, article > p { margin: .5rem .8rem; padding: 0; }
            li { display: grid; grid-template-columns: 6rem 1fr; }
            li b { color: var(--tone); }
            code { margin-right: .5rem; }
            summary { cursor: pointer; }
            .sides > summary { padding: .25rem .8rem; border-top: 1px solid var(--line); color: var(--soft); font-size: 13px; }
            .row { display: grid; grid-template-columns: 1fr 1fr; }
            .row > * { min-width: 0; min-height: 1.5em; margin: 0; padding: 0 .8rem; white-space: pre-wrap; text-decoration: none; }
            .row > :first-child { border-right: 1px solid var(--line); }
            .head { border-block: 1px solid var(--line); color: var(--soft); }
            del { background: var(--del); --mark: var(--del-mark); }
            ins { background: var(--ins); --mark: var(--ins-mark); }
            mark { background: var(--mark); color: inherit; }
            img { max-width: 100%; max-height: 20rem; margin: .6rem 0; vertical-align: top; outline: 1px solid var(--line); }
            .gap { margin: 0; padding: .1rem .8rem; background: var(--page); color: var(--soft); font-size: 12px; }
            body:has(form) section,
            \(filters.joined(separator: ",\n")) { display: none; }
            \(shownSections.joined(separator: ",\n")) { display: block; }
            """
    }
}
