//! What the name of a column of times says of it.

use crate::names::mentions;

const ADMINISTRATIVE: &str = "report* analy* test tested receiv* receipt issued entered printed approv* released result* \
    deliver* due created modified *bericht* *eingang* befund* prüf* freigabe* ausgabe* auswert* rapport réception \
    informe análisis 报告 報告 分析 化验 检测 检验 收样 接收 送样 送检 录入 签发 审核";
const SAMPLING: &str =
    "sampl* collect* taken drawn *probenahme* *probennahme* *entnahme* probe* prélèv* muestr* 采样 取样 採樣 采集";
const START: &str = "*start* *begin* began *anfang* from von ab début debut inicio 开始 開始 起始 起";
const END: &str = "end ended ending endtime enddate *ende endzeit* enddatum stop* finish* complet* until to bis fin 结束 結束 截止 终止 止 完成";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TimeRole {
    /// When a sample was received, analysed or reported, which says nothing of the plant.
    pub is_administrative: bool,
    pub is_sampling: bool,
    pub is_start: bool,
    pub is_end: bool,
}

impl TimeRole {
    pub fn of(name: &str) -> TimeRole {
        let is_start = mentions(name, START);
        TimeRole {
            // A stack test that starts is a sampling, and a sample that is tested is not.
            is_administrative: mentions(name, ADMINISTRATIVE)
                && !(mentions(name, "test") && (is_start || mentions(name, END))),
            is_sampling: mentions(name, SAMPLING),
            is_start,
            is_end: !is_start && mentions(name, END),
        }
    }
}
