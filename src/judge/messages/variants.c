/* What findings say instead of their usual words, when the capture or the evidence calls for it. */
#include "judge/language.h"

const message variant_messages[] = {
    {"cause.small_copy", {"gaps between small copies", "小拷贝之间的空隙", "小量複製之間的空隙"}},
    {"place.like_loading",
     {"{name} (where it also waits for its data loader)", "{name}（等待数据加载时也是这个调用）",
      "{name}（等待資料載入時也是這個呼叫）"}},
    {"basis.like_loading",
     {"Inferred: the host waits in the same OS call as in the ranges named for data loading",
      "推断：主机端等待所在的系统调用与数据加载区间里的相同", "推斷：主機端等待所在的系統呼叫與資料載入區間裡的相同"}},
    {"host_work.advice.sampled",
     {"No NVTX range names this code, but the CPU was sampled: the skill cpu_hotspots shows what it ran. Shorten that, "
      "or run it beside the GPU's work.",
      "没有 NVTX 区间标明这段代码，但有 CPU 采样：cpu_hotspots 可显示 CPU 在运行什么。请缩短它或让它与 GPU 并行。",
      "沒有 NVTX 區間標明這段程式碼，但有 CPU 取樣：cpu_hotspots 可顯示 CPU 在執行什麼。請縮短它或讓它與 GPU 並行。"}},
    {"skipped.steps.unmarked",
     {"slow steps and drift (too few steps found; mark each with an NVTX range)",
      "慢 step 与漂移（找到的 step 太少；请用 NVTX 区间标注每个 step）",
      "慢 step 與漂移（找到的 step 太少；請用 NVTX 區間標註每個 step）"}},
    {"skipped.steps.window",
     {"slow steps and drift (too few steps in this window)", "慢 step 与漂移（此窗口内的 step 太少）",
      "慢 step 與漂移（此區間內的 step 太少）"}},
    {"skipped.gpu_facts.grids",
     {"grid sizes (the capture does not describe the GPU)", "grid 大小（采集里没有 GPU 的规格）",
      "grid 大小（擷取內容沒有 GPU 的規格）"}},
    {"work_left_out",
     {"Cannot judge stalls in this scope: for {left_out_pct} of the time, the GPU is busy only with streams or "
      "processes "
      "that it leaves out.",
      "无法在此范围内判断停顿：有 {left_out_pct} 的时间，GPU 只在执行被排除的 stream 或进程的工作。",
      "無法在此範圍內判斷停頓：有 {left_out_pct} 的時間，GPU 只在執行被排除的 stream 或行程的工作。"}},
    {"work_left_out.advice",
     {"Gaps on one stream are not GPU idle time. Drop --stream and --pid to judge the GPU; the skills still measure "
      "this scope.",
      "单个 stream 的空隙不等于 GPU 空闲。去掉 --stream 和 --pid 即可诊断整个 GPU；各 skill 仍可测量此范围。",
      "單一 stream 的空隙不等於 GPU 閒置。拿掉 --stream 與 --pid 即可診斷整個 GPU；各 skill 仍可量測此範圍。"}},
    {"too_little_work",
     {"Too little GPU work to judge: it spans {window_ms} of the {capture_ms} captured.",
      "GPU 工作太少，无法判断：在 {capture_ms} 的采集中只跨越 {window_ms}。",
      "GPU 工作太少，無法判斷：在 {capture_ms} 的擷取中只跨越 {window_ms}。"}},
    {"too_little_work.advice",
     {"If more was expected, check that the capture covers it and that the program runs on the GPU. To see what the "
      "host did meanwhile, add {option}.",
      "若预期应有更多工作，请确认采集范围覆盖了它，且程序确实在 GPU 上运行。要看主机端这段时间在做什么，请加上 "
      "{option}。",
      "若預期應有更多工作，請確認擷取範圍涵蓋了它，且程式確實在 GPU 上執行。要看主機端這段時間在做什麼，請加上 "
      "{option}。"}},
    {"uneven_arrival.hosts",
     {"{gpus} wait{s} in collectives {share} of the time ({cost}), but no rank has time to spare: every host is "
      "behind.",
      "{gpus} 有 {share} 的时间在集合通信中等待（{cost}），但没有哪个 rank 有余量：每个主机端都跟不上。",
      "{gpus} 有 {share} 的時間在集合通訊中等待（{cost}），但沒有哪個 rank 有餘裕：每個主機端都跟不上。"}},
    {"uneven_arrival.hosts.advice",
     {"Speed up the host on all ranks; that finding counts this time.",
      "请加快所有 rank 的主机端；这段时间已计入那项发现。", "請加快所有 rank 的主機端；這段時間已計入那項發現。"}},
    {"with_waits",
     {"The ranks' waits for each other come from this too, and count towards the gain.",
      "各 rank 之间的互相等待也源于此，已计入收益。", "各 rank 之間的互相等待也源於此，已計入效益。"}},
    {0},
};
