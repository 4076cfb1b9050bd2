---@meta
-- The parts of the protocol (docs/protocol.md) that the plugin reads.

---@class radian.Item
---@field id string
---@field kind string
---@field status "running"|"done"|"error"|"cancelled"
---@field text string
---@field title? string
---@field tool? { name: string, locations?: radian.Location[], diff?: string }
---@field parent? string
---@field plan? { text: string, status: "pending"|"active"|"done" }[]
---@field excluded? boolean

---@class radian.Location
---@field path string
---@field line? integer

---@class radian.State
---@field status "idle"|"running"|"waiting"
---@field turns integer
---@field turn? string
---@field queued integer
---@field pending? string[]
---@field model string
---@field title string
---@field thinking? string
---@field auto boolean
---@field planning boolean
---@field access string
---@field tokens integer
---@field window integer
---@field cost number
---@field usage? string
---@field goal? { kind: string, text: string, status: string, budget: string }
---@field jobs integer
---@field changes integer
---@field side? string[]
---@field stale? boolean

---@class radian.Opened
---@field session string
---@field seq integer
---@field items radian.Item[]
---@field older? string
---@field state radian.State
---@field draft string
---@field inputs string[]
---@field theme? radian.Theme

---@class radian.Ask
---@field session string
---@field id string
---@field kind "approval"|"confirm"|"question"|"secret"
---@field prompt string
---@field options { id: string, label: string, detail?: string }[]
---@field multiple boolean
---@field item? string
---@field command? string
---@field diff? string

---@class radian.Answer
---@field selected string[]
---@field text? string

---@class radian.Attachment
---@field uri? string
---@field startLine? integer
---@field endLine? integer
---@field text? string

---@class radian.Result
---@field session string
---@field text string
---@field data? radian.Data

---@class radian.Data
---@field copy? string
---@field compose? string
---@field page? radian.Page
---@field document? string
---@field context? radian.Context
---@field changes? radian.Change[]
---@field theme? radian.Theme

---@class radian.Page
---@field name string
---@field title string
---@field pick boolean
---@field rows radian.Row[]
---@field tabs? radian.Action[]

---@class radian.Row
---@field label string
---@field detail? string
---@field current? boolean
---@field actions? radian.Action[]

---@class radian.Action
---@field label string
---@field line string
---@field edit? boolean

---@class radian.Context
---@field window integer
---@field total integer
---@field categories { name: string, tokens: integer }[]

---@class radian.Change
---@field path string
---@field hunks radian.Hunk[]

---@class radian.Hunk
---@field id string
---@field line integer
---@field added string[]
---@field removed string[]

---@class radian.Theme
---@field name string
---@field roles table<string, { fg?: string, bg?: string, bold?: boolean, italic?: boolean }>

---@class radian.Completion
---@field start integer
---@field items { label: string, insert: string, detail?: string }[]

---@class radian.Error
---@field message string
---@field data? { code: string }
